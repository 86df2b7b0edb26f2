"""Decides where a scope works: in its workspace, or in a worktree of it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import anyio

from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work import messages
from dsh_lark.core.chat import Scope
from dsh_lark.core.text import Text, UserError
from dsh_lark.host.files import private_dir
from dsh_lark.store.scopes import ScopeSettings
from dsh_lark.store.work import WorkStore, WorktreeRecord
from dsh_lark.workspace import git
from dsh_lark.workspace.checkout import Checkout
from dsh_lark.workspace.messages import MOVED
from dsh_lark.workspace.repository import Redirected, find_top, repository_at
from dsh_lark.workspace.worktrees import Worktree

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Place:
    workspace: Path
    origin: Path | None = None
    """The top of the repository that the workspace is in."""
    worktree: Worktree | None = None
    pending: bool = False
    """The worktree is yet to be made."""
    notices: tuple[Text, ...] = ()

    @property
    def top(self) -> Path:
        return self.worktree.path if self.worktree else self.origin or self.workspace

    @property
    def within(self) -> str:
        return "/".join(self.workspace.relative_to(self.origin or self.workspace).parts)

    @property
    def cwd(self) -> Path:
        return self.top / self.within


class Places:
    def __init__(self, services: Services) -> None:
        self.store = WorkStore(services.store.database)
        self._services = services
        self._locks: dict[Path, anyio.Lock] = defaultdict(anyio.Lock)

    @property
    def scratch(self) -> Path:
        return private_dir(self._services.settings.state_dir / "git")

    async def exclusively(self, folder: Path, work: Callable[[], T]) -> T:
        """Runs blocking work, one piece at a time for each repository or store of checkpoints."""
        async with self._locks[folder]:
            return await anyio.to_thread.run_sync(work)

    async def with_checkout(self, place: Place, work: Callable[[Checkout, Checkout], T]) -> T:
        """`work` gets the checkout that the scope works in, and the user's own, which may be the same."""
        if not (origin := place.origin):
            raise UserError(messages.NO_REPOSITORY(path=place.workspace))
        if place.pending:
            raise UserError(messages.NO_WORK_YET)

        def run() -> T:
            if place.worktree:
                with place.worktree.open(self.scratch) as (own, original):
                    return work(own, original)
            with Checkout.open(repository_at(origin), self.scratch, place.within) as own:
                return work(own, own)

        return await self.exclusively(origin, run)

    def worktree_of(self, record: WorktreeRecord) -> Worktree:
        planned = Worktree.planned(self._services.settings.state_dir / "worktrees", record.scope.key, record.origin)
        return replace(planned, base=record.base, start=record.start)

    async def locate(self, scope: Scope, chosen: ScopeSettings, *, for_turn: bool = False) -> Place:
        """A worktree that was deleted by hand is made again.

        `for_turn` makes the first one too, and brings it up to date if the turn starts a session.
        """
        settings, workspace = self._services.settings, self._services.workspace(chosen)
        if workspace.resolve() != workspace or not workspace.is_dir():
            raise UserError(MOVED(path=workspace))
        origin = find_top(workspace)
        # A repository of the user's whole home folder is none of a project's.
        if not origin or settings.home.is_relative_to(origin) or not git.is_installed():
            return Place(workspace)
        place = Place(workspace, origin)
        wanted = settings.worktrees if chosen.worktrees is None else chosen.worktrees
        session = await self._services.store.sessions.current(scope, workspace)
        if wanted and (
            record := next((one for one in await self.store.worktrees(scope) if one.origin == origin), None)
        ):
            return await self._existing(place, record, catch_up=for_turn and not session)
        # Work that began in place, as before a first commit, stays with its files.
        began_in_place = session is not None and session.cwd == workspace
        if not wanted or (began_in_place and chosen.worktrees is None):
            return replace(place, notices=() if began_in_place else (messages.IN_PLACE(path=workspace),))
        try:
            return await self._first(place, scope, for_turn)
        except Redirected as error:
            return replace(place, notices=(error.text, messages.IN_PLACE(path=workspace)))

    async def branch_off(self, place: Place, scope: Scope) -> None:
        """Makes `scope`'s worktree start from the last commit in `place`."""

        def plan(own: Checkout, _original: Checkout) -> WorktreeRecord:
            assert place.origin
            return WorktreeRecord(scope, place.origin, place.worktree.base if place.worktree else own.branch, own.head)

        await self.store.save_worktree(await self.with_checkout(place, plan))

    async def _first(self, place: Place, scope: Scope, create: bool) -> Place:
        def plan(original: Checkout, _: Checkout) -> WorktreeRecord | None:
            record = WorktreeRecord(scope, original.repository.top, original.branch, original.head)
            return record if original.has_files(place.within) else None

        if not (record := await self.with_checkout(place, plan)):
            return replace(place, notices=(messages.NOTHING_COMMITTED(path=place.workspace),))
        if not create:
            return replace(place, worktree=self.worktree_of(record), pending=True)
        await self.store.save_worktree(record)
        return await self._existing(place, record)

    async def _existing(self, in_place: Place, record: WorktreeRecord, *, catch_up: bool = False) -> Place:
        worktree = self.worktree_of(record)
        place = replace(in_place, worktree=worktree)

        def create(original: Checkout, _: Checkout) -> tuple[Text, ...]:
            if worktree.is_intact():
                return ()
            private_dir(worktree.path.parent)
            trouble = worktree.create(original, self.scratch)
            where = messages.IN_WORKTREE(branch=worktree.branch)
            count = len(original.dirty())
            behind = [messages.LEFT_BEHIND(count=count, path=place.workspace)] if count else []
            return (where, *behind, *trouble)

        if not await anyio.to_thread.run_sync(worktree.is_intact):
            place = replace(place, notices=await self.with_checkout(in_place, create))
        elif catch_up:
            place = replace(place, notices=tuple(await self.with_checkout(place, worktree.catch_up)))
        if place.cwd.resolve() != place.cwd or not place.cwd.is_dir():
            raise UserError(messages.NOT_IN_WORKTREE(path=place.within))
        return place
