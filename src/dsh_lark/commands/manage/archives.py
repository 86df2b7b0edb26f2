"""Transcripts and their archives."""

import anyio

from dsh_lark.bridge.manage.archiver import Archiver
from dsh_lark.bridge.manage.shelf import Archive
from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands.cards import moment
from dsh_lark.commands.manage.texts import archives as texts
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.commands.texts import OR_TYPE
from dsh_lark.core.chat import AccessLevel, Json
from dsh_lark.core.redact import redact
from dsh_lark.core.text import UserError, clip, fold
from dsh_lark.run.delivery import send_document

_LISTED = 20


async def retention(call: Call) -> Reply:
    archiver = call.hook(Archiver)
    if choice := call.args[0]:
        await call.choose(retention=None if choice == "default" else int(choice))
    limit = archiver.retention(await call.chosen())
    await archiver.enforce(call.scope, limit)
    length = await archiver.transcripts.length(call.scope)
    return (texts.RETENTION if limit else texts.NO_RETENTION)(limit=limit, length=length)


async def archive(call: Call) -> Reply:
    made = await call.hook(Archiver).snapshot(call.scope, clip(redact(call.args[0]), 200))
    entry = await anyio.to_thread.run_sync(_entry, made)
    return kit.card(*entry, _or_type(made), title=texts.ARCHIVED, colour="green")


async def list_archives(call: Call) -> Reply:
    shelf, count = call.hook(Archiver).shelf(call.scope), max(1, min(int(call.args[0] or 10), _LISTED))
    if not (latest := (await anyio.to_thread.run_sync(shelf.archives))[-count:]):
        return texts.NO_ARCHIVES
    elements = await anyio.to_thread.run_sync(lambda: [part for item in reversed(latest) for part in _entry(item)])
    return kit.card(*elements, _or_type(latest[-1]), title=texts.SECTION)


async def send(call: Call) -> Reply:
    archives = await anyio.to_thread.run_sync(call.hook(Archiver).shelf(call.scope).archives)
    if not (found := [item for item in archives if fold(call.args[0]) in ("", item.id)]):
        raise UserError(texts.NO_SUCH_ARCHIVE)
    for file in found[-1].files:
        text = await anyio.Path(file).read_text("utf-8", "replace")
        await send_document(call.services.lark, call.request.to, file.name, redact(text))
    return None


async def clean(call: Call) -> Reply:
    archiver, settings = call.hook(Archiver), call.services.settings
    pruned = await archiver.tidy(archiver.shelf(call.scope))
    return texts.CLEANED(count=pruned, most=settings.archive_max or "∞", days=settings.archive_max_age_days or "∞")


def _entry(item: Archive) -> list[Json]:
    line = texts.LINE(id=item.id, time=moment(item.made_at.timestamp()), title=clip(item.title(), 60))
    return [kit.markdown(line), kit.button(texts.SEND, f"/archive send {item.id}")]


def _or_type(item: Archive) -> Json:
    return kit.note(OR_TYPE(line=f"/archive send {item.id}"))


SECTION = Section(
    texts.SECTION,
    (
        Command("retention", AccessLevel.USER, retention, texts.HELP_RETENTION, "[N|default]"),
        Command("archive", AccessLevel.USER, archive, texts.HELP_ARCHIVE, "[note…]"),
        Command("archive list", AccessLevel.USER, list_archives, texts.HELP_LIST, "[N]"),
        Command("archive send", AccessLevel.USER, send, texts.HELP_SEND, "[id]"),
        Command("archive clean", AccessLevel.USER, clean, texts.HELP_CLEAN),
    ),
)
