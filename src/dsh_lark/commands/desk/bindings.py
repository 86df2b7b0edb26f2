"""Which session each scope is bound to. A binding lasts while that session is the scope's current one."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import anyio

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.core.agent import SessionSpec
from dsh_lark.core.chat import Address, Scope
from dsh_lark.system.logs import contained

_FACT = "bound_sessions"
_LONGEST_PAUSE = 60


@dataclass(frozen=True, slots=True)
class Binding:
    session_id: str
    admin: str
    reply_to: str
    in_thread: bool


class Bindings(TurnHook):
    def __init__(self, services: Services, scopes: Scopes) -> None:
        self._services, self._scopes = services, scopes
        self._bound: dict[Scope, Binding] = {}
        self._loaded = anyio.Event()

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
        await self._services.store.database.set_fact(_FACT, stored)
        self._relay(scope)

    async def attach(self, scope: Scope) -> bool:
        """Opens the bound session, so that its next browser turn gets a card. False if there is none to open."""
        if not (binding := await self.current(scope)):
            return False
        workspace, spec = await self._place(scope)
        worker = self._scopes.worker(scope)
        await worker.attach(Address(scope, binding.reply_to, binding.in_thread), binding.admin)
        if await self.current(scope):
            return True
        # Its log is beyond use. Replacing it is left to the next turn, which has a card to say so on.
        async with worker.held():
            await worker.conversation.close()
            await self._services.store.sessions.choose(scope, workspace, spec)
        await self.set(scope, None)
        return False

    async def prepare(self, plan: Plan) -> None:
        await self._loaded.wait()
        self._relay(plan.job.to.scope)

    async def serve(self) -> None:
        try:
            stored = await self._services.store.database.fact(_FACT) or {}
            self._bound = {Scope.parse(key): Binding(**binding) for key, binding in stored.items()}
        finally:
            self._loaded.set()
        for scope in self._bound if self._services.settings.web_push else ():
            self._services.spawn("binding_not_restored", partial(self._restore, scope))

    async def _restore(self, scope: Scope) -> None:
        """A server of the user's own may come up long after the bot."""
        pause = 1
        while not self._scopes.worker(scope).conversation.session:
            with contained("binding_not_restored"):
                await self.attach(scope)
                return
            await anyio.sleep(pause := min(2 * pause, _LONGEST_PAUSE))

    async def _place(self, scope: Scope) -> tuple[Path, SessionSpec | None]:
        store = self._services.store
        workspace = self._services.workspace(await store.scopes.settings(scope))
        return workspace, await store.sessions.current(scope, workspace)

    def _relay(self, scope: Scope) -> None:
        binding = self._bound.get(scope) if self._services.settings.web_push else None
        self._scopes.worker(scope).conversation.relayed = binding.session_id if binding else ""
