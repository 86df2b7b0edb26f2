"""An approval, question or plan that waits for a person."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import anyio

from dsh_lark.cards import kit
from dsh_lark.cards import prompts as cards
from dsh_lark.core.agent import Answer
from dsh_lark.core.chat import AccessLevel, Address, Card, Json, Message, Person
from dsh_lark.core.platform import Sent
from dsh_lark.core.text import Text, clip
from dsh_lark.run import answers, texts

COMMAND = "answer"
"""Buttons run `/answer <id> [choice]`, which whoever dispatches commands passes to `Broker.settle`."""
BROWSER = "browser"
"""The decider of a prompt that was answered there."""


@dataclass(frozen=True, slots=True)
class Reply:
    verdict: str
    answers: Sequence[Answer] = ()
    message: Message | None = None
    """Set if it was typed."""


@dataclass(slots=True, eq=False)
class OpenPrompt:
    kind: Literal["approval", "question", "plan"]
    to: Address
    asker: Person
    title: Text
    subject: str
    body: list[Json]
    controls: Callable[[str], list[Json]]
    """Given the command line that answers it."""
    read: Callable[[str, answers.Form], Reply | None]
    key: str
    """The agent's name for it."""
    preface: Callable[[Address, str], Awaitable[None]] | None = None
    """Sends what does not fit on the card, given where and with which key."""
    admin_only: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    shown: list[tuple[Address, Sent]] = field(default_factory=list)
    """Its card, and the copies in other chats."""
    reply: Reply | None = None
    decider: Person | None = None
    failure: Text | None = None
    settled: anyio.Event = field(default_factory=anyio.Event)

    def accepts(self, person: Person, reply: Reply | None = None) -> bool:
        """Whoever may stop the task may also reject what it asks for."""
        if self.admin_only and not (reply and reply.verdict == "reject"):
            return person.level is AccessLevel.ADMIN
        return person.controls(self.asker.id)

    @property
    def refusal(self) -> Text:
        """For someone whom it does not accept."""
        return texts.ADMIN_DECIDES if self.admin_only else texts.NOT_YOURS

    @property
    def decider_id(self) -> str:
        return self.decider.id if self.decider else BROWSER if self.reply else ""

    def card(self, heading: Json | None = None) -> Card:
        controls = self.controls(f"/{COMMAND} {self.id}")
        return kit.card(heading, *self.body, *controls, title=self.title, colour="orange")

    def closing_card(self) -> Card:
        if not self.reply:
            return cards.expired(self.body)
        verdict, message = texts.VERDICTS[self.reply.verdict], self.reply.message
        if message and answers.has_files(message):
            verdict = texts.WITH_FILES(verdict=verdict)
        elif self.reply.verdict in ("answer", "feedback"):
            words = "; ".join(", ".join(answer.words) for answer in self.reply.answers)
            verdict = texts.WITH_WORDS(verdict=verdict, words=clip(words, 500))
        if not self.decider:
            return cards.settled(self.body, texts.IN_BROWSER(verdict=verdict))
        return cards.settled(self.body, verdict, self.decider.id)
