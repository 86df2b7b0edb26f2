"""A command as the bridge hands it over, whether it was typed or clicked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from dsh_lark.core.chat import Address, Card, Message, Person
from dsh_lark.core.text import Text

Reply = Text | Card | None
"""To a click, text is a toast and a card replaces the clicked one. To a message, either is sent as a reply."""


@dataclass(frozen=True, slots=True)
class Request:
    key: str
    """Unique to this request."""
    line: str
    person: Person
    to: Address
    message: Message | None = None
    """None for a click."""
    form: Mapping[str, str | list[str]] = field(default_factory=dict)

    @property
    def sent_at(self) -> float:
        return self.message.created_at if self.message else math.inf


class Commands(Protocol):
    def recognises(self, text: str) -> bool:
        """Whether the text is a command, right or mistyped, and so must not reach the model."""

    def storable(self, text: str) -> str:
        """The text, without arguments that may be secret."""

    async def run(self, request: Request) -> Reply:
        """Checks the person's role. Raises `UserError`."""
