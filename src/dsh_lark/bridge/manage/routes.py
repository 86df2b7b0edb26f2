"""Which model, effort and role a turn gets."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, TypeVar

import anyio

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.manage import texts
from dsh_lark.bridge.services import Services
from dsh_lark.config.providers import BUILT_IN, Catalogue, ProviderFile
from dsh_lark.config.secrets import Secrets
from dsh_lark.core.agent import Capability, Model, Route
from dsh_lark.core.text import UserError
from dsh_lark.store.roles import AgentRole, Roles
from dsh_lark.store.scopes import ScopeSettings

T = TypeVar("T")
Source = Literal["scope", "role", "default", "settings", "built-in"]


class Routes(TurnHook):
    def __init__(self, services: Services) -> None:
        self.file, self.secrets = ProviderFile(services.settings), Secrets(services.settings)
        self.roles = Roles(services.store.database)
        self._services = services
        self._seen, self._catalogue = self._versions(), self.file.read()
        self._refreshing = anyio.Lock(fast_acquire=True)

    async def refresh(self) -> Catalogue:
        """Takes up changed providers and keys, whether the chat or `dsh-lark key` changed them."""
        async with self._refreshing:
            if (versions := self._versions()) != self._seen:
                self._catalogue = await anyio.to_thread.run_sync(self.file.read)
                await self._services.adapter.renew()
                self._seen = versions
        return self._catalogue

    async def apply(self, change: Callable[[], T]) -> T:
        """Runs a blocking change. No turn starts half-way through it, as with a new key and the old address."""
        async with self._refreshing:
            result = await anyio.to_thread.run_sync(change)
        await self.refresh()
        return result

    async def models(self) -> list[Model]:
        """The agent's default comes first. DeepSeek takes any id, so those added to it are known only here."""
        added = (await self.refresh()).providers[BUILT_IN].models
        listed = {(model.provider, model.id): model for model in await self._services.adapter.models()}
        efforts = next((model.efforts for model in listed.values() if model.provider == BUILT_IN and model.efforts), ())
        listed |= {(BUILT_IN, name): Model(BUILT_IN, name, efforts=efforts) for name in added}
        return list(listed.values())

    async def role(self, chosen: ScopeSettings) -> AgentRole | None:
        return (await self.roles.all()).get(chosen.role) if chosen.role else None

    async def route(self, chosen: ScopeSettings, role: AgentRole | None) -> tuple[Route, Source]:
        settings = self._services.settings
        ranked: dict[Source, Route | None] = {
            "scope": Route(chosen.provider, chosen.model),
            "role": Route(role.provider, role.model) if role else None,
            "default": (await self.refresh()).default,
            "settings": Route(settings.provider, settings.model),
        }
        winners = ((route, source) for source, route in ranked.items() if route and route != Route())
        return next(winners, (Route(), "built-in"))

    async def prepare(self, plan: Plan) -> None:
        if not plan.prompted:
            return
        adapter, chosen = self._services.adapter, plan.chosen
        role = await self.role(chosen)
        if chosen.role and not role:
            # Carrying on without it would lift its limits unasked.
            raise UserError(texts.ROLE_GONE(id=chosen.role))
        route, source = await self.route(chosen, role)
        if source in ("scope", "role"):
            adapter.require(Capability.MODELS)
            is_added = route.provider != BUILT_IN and route.provider in self._catalogue.providers
            if is_added and not self._catalogue.lists(route):
                raise UserError(texts.MODEL_GONE(name=f"{route.provider}/{route.model}"))
        if Capability.MODELS in adapter.capabilities:
            suits = chosen.effort and chosen.effort in find(await self.models(), route).efforts
            plan.route = replace(route, effort=chosen.effort if suits else "")
        if role:
            for capability in needs(role):
                adapter.require(capability)
            plan.persona += filter(None, [role.persona, role.rules and f"Always follow these rules:\n{role.rules}"])
            plan.tools = None if role.tools is None else tuple(role.tools)

    def _versions(self) -> dict[object, tuple[int, int]]:
        versions: dict[object, tuple[int, int]] = {}
        for path in (self.file.path, self.secrets.path):
            with suppress(FileNotFoundError):
                status = path.stat()
                versions[path] = (status.st_ino, status.st_mtime_ns)
        return versions


def needs(role: AgentRole) -> list[Capability]:
    used = {
        Capability.GATE: role.tools is not None,
        Capability.PERSONA: role.persona or role.rules,
        Capability.MODELS: role.model,
    }
    return [capability for capability, is_used in used.items() if is_used]


def find(models: Sequence[Model], route: Route) -> Model:
    """The model that a route leads to. Its empty fields match any, and so the agent's default."""
    return next(filter(route.fits, models), Model(route.provider, route.model))
