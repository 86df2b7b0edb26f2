"""Puts a turn in its place, and tells the user and the agent where that is."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

import anyio

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work import texts
from dsh_lark.bridge.work.claims import Claims
from dsh_lark.bridge.work.places import Location, Locator
from dsh_lark.bridge.work.readiness import make_ready
from dsh_lark.cards import kit
from dsh_lark.core.chat import Json
from dsh_lark.core.confinement import Reach
from dsh_lark.core.state import RunState
from dsh_lark.run.turn import Run

_IN_WORKTREE = (
    "You work in {cwd}, a git worktree of {origin} made for this chat. The original is hidden. The sandbox keeps you "
    "from committing here, so leave your changes uncommitted: to get a commit made, tell the user to send "
    "`/commit <message>`, and suggest the message. They also have /diff, /undo, /merge and /push, and /sync, which "
    "merges the base branch in and leaves any conflict markers for you to resolve."
)


class Placement(TurnHook):
    def __init__(self, services: Services, places: Locator) -> None:
        self.placed: dict[Run, Location] = {}
        self._settings, self._places = services.settings, places
        self._in_place = Claims()
        self._elements: dict[Run, list[Json]] = {}

    async def prepare(self, plan: Plan) -> None:
        run = plan.run
        place = await self._places.locate(plan.job.to.scope, plan.chosen, run.turn.asker, for_turn=True)
        if run.state.end:
            return
        self.placed[run], plan.cwd, plan.top = place, place.cwd, place.top
        plan.rules |= await anyio.to_thread.run_sync(_rules, place)
        for notice in place.notices:
            run.tell(notice)
        if place.worktree:
            plan.briefing.append(_IN_WORKTREE.format(cwd=place.cwd, origin=place.workspace))
            self._elements[run] = await make_ready(self._settings, self._places, place, plan)
        elif place.takes_turns:
            self._in_place.add(run, place.top)
            if plan.prompted:
                await self._in_place.wait(run, _one, texts.WAITING_FOR_FOLDER)

    async def finish(self, plan: Plan, state: RunState) -> Sequence[Json]:
        self._in_place.release(plan.run)
        elements, place = self._elements.pop(plan.run, []), self.placed.pop(plan.run, None)
        if place and not place.worktree and (aside := _set_redirection_aside(place.top)):
            elements.append(kit.markdown(texts.REDIRECTION_SET_ASIDE(path=aside)))
        return elements


async def _one() -> int:
    return 1


def _rules(place: Location) -> dict[Path, Reach]:
    """The folder that a scope is kept out of is hidden, so that a test can never run the wrong copy."""
    if not place.worktree:
        return {place.workspace: "hidden"} if place.folder != place.workspace else {}
    common = place.worktree.repository().common
    originals = (place.worktree.origin, *([common.parent] if common.name == ".git" else []))
    return {**dict.fromkeys(originals, "hidden"), common: "read", place.top: "read"}


def _set_redirection_aside(top: Path) -> Path | None:
    """This file would have the owner's git take its settings from another folder. No mount can forbid making it."""
    pointer = top / ".git" / "commondir"
    return pointer.rename(f"{pointer}.disabled-{int(time.time())}") if os.path.lexists(pointer) else None
