"""Safe mode's unfinished cards. They are noted in files, so that whoever connects after a crash can close them."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import anyio
from anyio.abc import TaskStatus

from dsh_lark.cards import prompts
from dsh_lark.cards import run as cards
from dsh_lark.core.chat import Json, Scope
from dsh_lark.core.events import Ended
from dsh_lark.core.platform import Platform, PlatformError
from dsh_lark.core.state import RunState
from dsh_lark.run import texts
from dsh_lark.run.retrying import insist
from dsh_lark.run.run import Journal, Run
from dsh_lark.system.files import write_private
from dsh_lark.system.logs import contained
from dsh_lark.system.processes import reap


class OpenCards:
    def __init__(self, state_dir: Path) -> None:
        self._safe = state_dir / "safe"
        self._folder = self._safe / "open-cards"

    async def opened(self, key: str, kind: Literal["run", "prompt"], scope: Scope, card_id: str) -> None:
        note = json.dumps({"kind": kind, "scope": scope.key, "id": card_id})
        with contained("open_card_not_noted"):  # Safe mode must work on a full disk.
            await anyio.to_thread.run_sync(lambda: write_private(self._path(key), note, durable=False))

    async def closed(self, key: str) -> None:
        with suppress(OSError):
            await anyio.Path(self._path(key)).unlink()

    async def recover(self, platform: Platform, task_status: TaskStatus[None] = anyio.TASK_STATUS_IGNORED) -> None:
        """Ends a killed safe mode's agents and closes its cards. A new safe mode may begin once this has started."""
        if left := [path async for path in anyio.Path(self._folder).glob("*.json")]:
            await reap(str(self._safe))
        task_status.started()
        for path in left:
            with contained("open_card_not_closed"), suppress(PlatformError):
                await insist(partial(_close, platform, json.loads(await path.read_bytes())), 2, 600)
            with suppress(OSError):
                await path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"


@dataclass(frozen=True, slots=True)
class OpenCardJournal(Journal):
    cards: OpenCards
    run: Run

    async def card_opened(self, card_id: str) -> None:
        await self.cards.opened(self.run.key, "run", self.run.to.scope, card_id)


async def _close(platform: Platform, note: Json) -> None:
    scope = Scope.parse(note["scope"])
    if note["kind"] == "prompt":
        await platform.patch_card(scope, note["id"], prompts.expired())
    else:
        ended = cards.finished(RunState(end=Ended("interrupted", texts.SAFE_MODE_KILLED)), cards.View(""), "")
        await (await platform.live_card(scope, note["id"])).replace(ended, insist=True)
