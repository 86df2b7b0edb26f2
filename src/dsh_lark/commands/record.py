"""A command is one record. Dispatch, permission, help, buttons and the reference page all derive from it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.requests import Reply, Request
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.worker import Worker
from dsh_lark.commands import texts
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import AccessLevel, Card, Decision, Person, Scope
from dsh_lark.core.text import Text
from dsh_lark.store.scopes import ScopeSettings

H = TypeVar("H", bound=TurnHook)


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    """One word, or two for a subcommand."""
    level: AccessLevel
    handler: Callable[["Call"], Awaitable[Reply]]
    help: Text
    arguments: str = ""
    """Such as `<id> [N|off] [note…]`: required, optional, a choice in which `N` is a number, the rest of the line."""
    aliases: tuple[str, ...] = ()
    needs: Capability | None = None
    hidden: bool = False
    """It exists for buttons, and help leaves it out."""
    secret: bool = False
    """Its arguments are never stored, nor repeated in an error."""
    direct_only: bool = False
    """It takes or shows something that a group should not see."""
    options: tuple[str, ...] = ()
    """Such as `--model ID`, or `--images` for a switch. They follow the arguments, and their values may be quoted."""

    @property
    def usage(self) -> str:
        return " ".join([f"/{self.name}", *self.arguments.split(), *(f"[{option}]" for option in self.options)])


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
    options: Mapping[str, str]
    """The options that were given, by name without the dashes."""

    @property
    def person(self) -> Person:
        return self.request.person

    @property
    def scope(self) -> Scope:
        return self.request.to.scope

    @property
    def worker(self) -> Worker:
        return self.scopes.worker(self.scope)

    @property
    def oversees(self) -> bool:
        """An admin's direct chat shows every scope."""
        return self.person.level is AccessLevel.ADMIN and not self.scope.is_group

    async def audit(self, verdict: str, subject: str) -> None:
        await self.services.store.decisions.record(
            Decision(self.scope, self.person.id, self.person.id, verdict, subject)
        )

    async def chosen(self) -> ScopeSettings:
        return await self.services.store.scopes.settings(self.scope)

    async def choose(self, **changes: object) -> None:
        await self.services.store.scopes.change(self.scope, **changes)

    async def restrict(self, **changes: object) -> Text | str:
        """Like `choose`, but an admin's choice binds every member. Returns a sentence to append, on its reach."""
        if self.scope.member and self.person.level is AccessLevel.ADMIN:
            await self.services.store.scopes.change_for_all(self.scope.chat, **changes)
            return texts.FOR_EVERYONE
        await self.choose(**changes)
        return texts.FOR_THIS_THREAD if self.scope.thread_id else texts.FOR_YOU if self.scope.member else ""

    async def post(self, reply: Text | Card) -> None:
        """Sends a new message, where returning the reply to a click would give a toast or replace the card."""
        lark, to = self.services.lark, self.request.to
        await (lark.say(to, reply) if isinstance(reply, Text) else lark.send_card(to, reply))

    async def start_turn(self, text: str, kind: str = "text") -> None:
        await self.scopes.start(f"{self.request.key}:turn", self.request.to, self.person.id, text, kind=kind)

    def hook(self, kind: type[H]) -> H:
        return next(hook for hook in self.scopes.hooks if isinstance(hook, kind))
