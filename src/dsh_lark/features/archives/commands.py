"""Transcripts and their archives."""

from dataclasses import dataclass

import anyio

from dsh_lark.cards import kit
from dsh_lark.core.chat import Json
from dsh_lark.core.redact import redact
from dsh_lark.core.text import UserError, clip, fold
from dsh_lark.extension import USER, Call, Command, Feature, Reply
from dsh_lark.extension import texts as shared_texts
from dsh_lark.extension.cards import moment
from dsh_lark.features.archives import texts
from dsh_lark.features.archives.archiver import Archiver
from dsh_lark.features.archives.folder import Archive
from dsh_lark.lark.client import Lark
from dsh_lark.run.delivery import send_document
from dsh_lark.store import Ledger
from dsh_lark.system.tasks import DAY, periodic

_LISTED = 20


@dataclass(frozen=True, slots=True)
class Archives:
    ledger: Ledger
    lark: Lark
    archiver: Archiver

    def feature(self) -> Feature:
        commands = [
            Command("retention", USER, self.retention, texts.HELP_RETENTION, "[N|default]"),
            Command("archive", USER, self.archive, texts.HELP_ARCHIVE, "[note…]"),
            Command("archive list", USER, self.list_archives, texts.HELP_LIST, "[N]"),
            Command("archive send", USER, self.send, texts.HELP_SEND, "[id]"),
            Command("archive clean", USER, self.clean, texts.HELP_CLEAN),
        ]
        pruning = periodic("archives_not_pruned", self.archiver.tidy_all, DAY, first_after=60)
        return Feature(texts.SECTION, commands, steps=[self.archiver.step], tasks=[pruning])

    async def retention(self, call: Call) -> Reply:
        if choice := call.args[0]:
            await call.choose(retention=None if choice == "default" else int(choice))
        limit = self.archiver.retention(await call.scope_settings())
        await self.archiver.enforce(call.scope, limit)
        length = await self.ledger.transcript_length(call.scope)
        return (texts.RETENTION if limit else texts.NO_RETENTION)(limit=limit, length=length)

    async def archive(self, call: Call) -> Reply:
        made = await self.archiver.snapshot(call.scope, clip(redact(call.args[0]), 200))
        entry = await anyio.to_thread.run_sync(_entry, made)
        return kit.card(*entry, _or_type(made), title=texts.ARCHIVED, colour="green")

    async def list_archives(self, call: Call) -> Reply:
        folder, count = self.archiver.folder(call.scope), max(1, min(int(call.args[0] or 10), _LISTED))
        if not (latest := (await anyio.to_thread.run_sync(folder.archives))[-count:]):
            return texts.NO_ARCHIVES
        elements = await anyio.to_thread.run_sync(lambda: [part for item in reversed(latest) for part in _entry(item)])
        return kit.card(*elements, _or_type(latest[-1]), title=texts.SECTION)

    async def send(self, call: Call) -> None:
        archives = await anyio.to_thread.run_sync(self.archiver.folder(call.scope).archives)
        if not (found := [item for item in archives if fold(call.args[0]) in ("", item.id)]):
            raise UserError(texts.NO_SUCH_ARCHIVE)
        for file in found[-1].files:
            text = await anyio.Path(file).read_text("utf-8", "replace")
            await send_document(self.lark, call.request.to, file.name, redact(text))

    async def clean(self, call: Call) -> Reply:
        settings = call.settings
        pruned = await self.archiver.tidy(self.archiver.folder(call.scope))
        return texts.CLEANED(count=pruned, most=settings.archive_max or "∞", days=settings.archive_max_age_days or "∞")


def _entry(item: Archive) -> list[Json]:
    line = texts.LINE(id=item.id, time=moment(item.made_at.timestamp()), title=clip(item.title(), 60))
    return [kit.markdown(line), kit.button(texts.SEND, f"/archive send {item.id}")]


def _or_type(item: Archive) -> Json:
    return kit.note(shared_texts.OR_TYPE(line=f"/archive send {item.id}"))
