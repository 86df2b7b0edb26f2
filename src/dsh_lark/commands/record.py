"""A command is one record. Dispatch, permission, help, buttons and the reference page all derive from it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.requests import Reply, Request
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.worker import Worker
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import Card, Person, Role, Scope
from dsh_lark.core.text import Text
from dsh_lark.store.scopes import ScopeSettings

H = TypeVar("H", bound=TurnHook)


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    """One word, or two for a subcommand."""
    role: Role
    handler: Callable[["Call"], Awaitable[Reply]]
    help: Text
    arguments: str = ""
    """Such as `<id> [N|off] [note…]`: required, optional, a choice in which `N` is a number, the rest of the line."""
    aliases: tuple[str, ...] = ()
    needs: Capability | None = None
    hidden: bool = False
    """It exists for buttons, and help leaves it out."""
    secret: bool = False
    """Its arguments are never stored."""

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.arguments}".strip()


@dataclass(frozen=True, slots=True)
class Section:
    title: Text
    commands: Sequence[Command]


@dataclass(frozen=True, slots=True)
class Call:
    services: Services
    scopes: Scopes
    table: Sequence[Section]
    request: Request
    args: Sequence[str]
    """One for each declared argument, empty if it was left out."""

    @property
    def person(self) -> Person:
        return self.request.person

    @property
    def scope(self) -> Scope:
        return self.request.to.scope

    @property
    def worker(self) -> Worker:
        return self.scopes.worker(self.scope)

    async def chosen(self) -> ScopeSettings:
        return await self.services.store.scopes.settings(self.scope)

    async def choose(self, **changes: object) -> None:
        await self.services.store.scopes.change(self.scope, **changes)

    async def post(self, reply: Text | Card) -> None:
        """Sends a new message, where returning the reply to a click would give a toast or replace the card."""
        lark, to = self.services.lark, self.request.to
        await (lark.say(to, reply) if isinstance(reply, Text) else lark.send_card(to, reply))

    async def start_turn(self, text: str, kind: str = "text") -> None:
        await self.scopes.start(f"{self.request.key}:turn", self.request.to, self.person.id, text, kind=kind)

    def hook(self, kind: type[H]) -> H:
        return next(hook for hook in self.scopes.hooks if isinstance(hook, kind))
