"""Which session each scope is bound to. A binding lasts while that session is the scope's current one."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

import anyio

from dsh_lark.config.settings import Settings
from dsh_lark.core.agent import SessionSpec
from dsh_lark.core.chat import Address, Scope
from dsh_lark.extension import Chats, Turn
from dsh_lark.store import Facts, Scopes, Sessions
from dsh_lark.system.logs import contained
from dsh_lark.system.tasks import Background, backoff

_FACT = "bound_sessions"
_LONGEST_PAUSE = 60


@dataclass(frozen=True, slots=True)
class Binding:
    session_id: str
    admin: str
    reply_to: str
    in_thread: bool


@dataclass(slots=True)
class Bindings:
    settings: Settings
    facts: Facts
    scopes: Scopes
    sessions: Sessions
    chats: Chats
    background: Background
    _bound: dict[Scope, Binding] = field(default_factory=dict)
    _loaded: anyio.Event = field(default_factory=anyio.Event)

    async def current(self, scope: Scope) -> Binding | None:
        await self._loaded.wait()
        if not (binding := self._bound.get(scope)):
            return None
        _, spec = await self._place(scope)
        return binding if spec and spec.id == binding.session_id else None

    async def set(self, scope: Scope, binding: Binding | None) -> None:
        await self._loaded.wait()
        self._bound.pop(scope, None)
        if binding:
            self._bound[scope] = binding
        stored = {bound.key: asdict(binding) for bound, binding in self._bound.items()}
        await self.facts.set(_FACT, stored)
        self._relay(scope)

    async def attach(self, scope: Scope) -> bool:
        """Opens the bound session, so that its next browser turn gets a card. False if there is none to open."""
        if not (binding := await self.current(scope)):
            return False
        workspace, spec = await self._place(scope)
        await self.chats.attach(Address(scope, binding.reply_to, binding.in_thread), binding.admin)
        if await self.current(scope):
            return True
        # Its log is beyond use. Replacing it is left to the next turn, which has a card to say so on.
        async with self.chats.close_session(scope, None):
            await self.sessions.choose(scope, workspace, spec)
        await self.set(scope, None)
        return False

    @asynccontextmanager
    async def step(self, turn: Turn) -> AsyncIterator[None]:
        await self._loaded.wait()
        self._relay(turn.scope)
        yield

    async def serve(self) -> None:
        try:
            stored = await self.facts.get(_FACT) or {}
            self._bound = {Scope.parse(key): Binding(**binding) for key, binding in stored.items()}
        finally:
            self._loaded.set()
        for scope in self._bound if self.settings.web_push else ():
            self.background.spawn("binding_not_restored", partial(self._restore, scope))

    async def _restore(self, scope: Scope) -> None:
        """A server of the user's own may come up long after the bot."""
        failures = 0
        while not self.chats.has_session(scope):
            with contained("binding_not_restored"):
                await self.attach(scope)
                return
            await anyio.sleep(backoff(failures := failures + 1, 2, _LONGEST_PAUSE))

    async def _place(self, scope: Scope) -> tuple[Path, SessionSpec | None]:
        workspace = (await self.scopes.settings(scope)).workspace_path(self.settings)
        return workspace, await self.sessions.current(scope, workspace)

    def _relay(self, scope: Scope) -> None:
        binding = self._bound.get(scope) if self.settings.web_push else None
        self.chats.relay(scope, binding.session_id if binding else "")
