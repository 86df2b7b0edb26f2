"""Tells the chat and the agent how background work ended, also when that was by a crash of the daemon."""

from collections.abc import Sequence

import anyio

from dsh_lark.bridge.outbox import Outbox
from dsh_lark.core.chat import Address, Json, Scope
from dsh_lark.core.platform import Platform
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Text, translated
from dsh_lark.run import texts
from dsh_lark.run.work import Work, WorkJournal, names
from dsh_lark.store import Job, Store
from dsh_lark.system.tasks import Background

_FACT = "background_work"
_KEPT_NOTES = 20


class WorkReports(WorkJournal):
    def __init__(self, store: Store, platform: Platform, outbox: Outbox, background: Background) -> None:
        self._store, self._platform, self._outbox, self._background = store, platform, outbox, background
        self._running: dict[str, Json] = {}
        """What to say of each piece of work, should the daemon die."""
        self._notes: dict[str, list[str]] = {}
        self._lost: dict[str, Json] = {}
        self._saving = anyio.Lock()
        self._reporting = 0
        self._changed = Signal()

    async def load(self) -> None:
        """Runs before any turn."""
        stored = await self._store.facts.get(_FACT) or {}
        self._running, self._notes = stored.get("running", {}), stored.get("notes", {})
        self._lost = dict(self._running)
        for lost in self._lost.values():
            self._note(lost["scope"], lost["note"])

    async def report_lost(self) -> None:
        for key, lost in self._lost.items():
            to = Address(Scope.parse(lost["scope"]), lost["reply_to"], lost["in_thread"])
            await self._report([key], to, lost["starter"], translated(lost["zh"], lost["en"]))

    async def flush(self) -> None:
        await self._changed.until(lambda: not self._reporting)

    def started(self, work: Work) -> None:
        to, text = work.run.to, texts.WORK_ENDED_BY_RESTART(names=names([work]))
        self._running[_key(work)] = {
            "scope": to.scope.key,
            "reply_to": to.reply_to,
            "in_thread": to.in_thread,
            "starter": work.starter,
            "zh": text.plain("zh"),
            "en": text.plain("en"),
            "note": _note(work, texts.WORK_ENDED_BY_RESTART),
        }
        self._background.spawn("work_not_saved", self._save)

    def ended(self, works: Sequence[Work], how: Text, *, tell_chat: bool, tell_agent: bool = True) -> None:
        if not works:
            return
        first, keys = works[0], [_key(work) for work in works]
        for work in works if tell_agent else ():
            self._note(work.run.to.scope.key, _note(work, how))
        text = how(**how.values, names=names(works)) if tell_chat else None

        async def report() -> None:
            try:
                await self._report(keys, first.run.to, first.starter, text)
            finally:
                self._reporting -= 1
                self._changed.notify()

        self._reporting += 1
        self._background.spawn("work_not_reported", report)

    def notes(self, scope: Scope) -> Sequence[str]:
        return tuple(self._notes.get(scope.key, ()))

    def told(self, scope: Scope, notes: Sequence[str]) -> None:
        if left := [note for note in self._notes.pop(scope.key, ()) if note not in notes]:
            self._notes[scope.key] = left
        self._background.spawn("work_not_saved", self._save)

    def _note(self, scope_key: str, note: str) -> None:
        self._notes[scope_key] = [*dict.fromkeys([*self._notes.get(scope_key, ()), note])][-_KEPT_NOTES:]

    async def _report(self, keys: Sequence[str], to: Address, starter: str, text: Text | None) -> None:
        """The text goes through the ledger like a command's reply, so it outlasts an outage and is sent once."""
        job, ledger = Job.without_message(keys[0], to, starter, ""), self._store.ledger
        job.state = "running"
        is_owed = text and await ledger.add(job) and await ledger.owe(job, "command", text)
        for key in keys:
            self._running.pop(key, None)
        await self._save()
        if text and is_owed:
            async with self._outbox.delivering(job):
                await self._platform.say(to, text, key=f"{job.id}:reply")

    async def _save(self) -> None:
        async with self._saving:
            await self._store.facts.set(_FACT, {"running": self._running, "notes": self._notes})


def _key(work: Work) -> str:
    return f"work-{work.code}-{work.started.id}"


def _note(work: Work, how: Text) -> str:
    return how(**how.values, names=work.name_for_agent).plain("en")
