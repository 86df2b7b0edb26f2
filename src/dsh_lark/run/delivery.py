"""Gets a finished run's answer into the chat, whole. Repeating a delivery sends nothing twice."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from dsh_lark.cards import kit
from dsh_lark.cards import run as cards
from dsh_lark.cards import texts as card_texts
from dsh_lark.cards.pages import PAGE_BYTES, paginate
from dsh_lark.core.chat import Address, Card
from dsh_lark.core.platform import LiveCard, Platform, PlatformError
from dsh_lark.core.redact import redact
from dsh_lark.core.state import RunState
from dsh_lark.core.text import Text, duration, verbatim
from dsh_lark.run import texts
from dsh_lark.run.run import Journal, Run

MOST_PAGES = 4
_LONGEST_TEXT_MESSAGE = 20_000
_ALERT_AFTER = 60
_FILE_CHARACTERS = 7_000_000
"""At four bytes each, under the platform's 30 MB."""


def split(text: str) -> tuple[list[str], bool]:
    """The pages to show, and whether the text is so long that it must come as a file."""
    room = MOST_PAGES * PAGE_BYTES
    pages = list(islice(paginate(text[:room]), MOST_PAGES + 1))
    floods = len(text) > room or len(pages) > MOST_PAGES
    return pages[:1] if floods else pages, floods


async def send_document(platform: Platform, to: Address, name: str, text: str, key: str = "") -> None:
    for start in range(0, len(text), _FILE_CHARACTERS):
        data = text[start : start + _FILE_CHARACTERS].encode(errors="replace")
        await platform.send_file(to, name, data, key=key and f"{key}:file:{start}")


@dataclass(slots=True)
class Delivery:
    platform: Platform
    run: Run
    journal: Journal
    card: LiveCard | None = None

    async def deliver(self) -> None:
        """Raises `PlatformError` if the answer could not be delivered in any form."""
        answer = redact((state := self.run.state).answer)
        try:
            try:
                await self._as_cards(state, answer)
            except PlatformError as error:
                if error.trouble not in ("refused", "permission", "gone"):
                    raise
                await self._as_text(state, answer)
        except PlatformError as error:
            if error.trouble != "audit":
                raise
            path = await self.journal.withheld(answer)
            await self._bare(state, texts.KEPT_LOCALLY(reason=error.text, path=path) if path else error.text)
        await self._alert(state)

    async def _as_cards(self, state: RunState, answer: str) -> None:
        pages, floods = split(answer)
        notes = [kit.note(texts.IN_FILE)] if floods else []
        await self._put(cards.finished(state, self.run.view, "".join(pages[:1]), [*notes, *self.run.footer]))
        for number, page in enumerate(pages[1:], 2):
            card = cards.part(page, number, len(pages))
            await self.platform.send_card(self.run.to, card, key=f"{self.run.key}:{number}")
        if floods:
            await send_document(self.platform, self.run.to, "answer.md", answer, self.run.key)

    async def _as_text(self, state: RunState, answer: str) -> None:
        await self._bare(state, texts.AS_TEXT if answer else None)
        if len(answer) > _LONGEST_TEXT_MESSAGE:
            await send_document(self.platform, self.run.to, "answer.md", answer, self.run.key)
        elif answer:
            await self.platform.say(self.run.to, verbatim(answer), key=f"{self.run.key}:text")

    async def _bare(self, state: RunState, note: Text | None) -> None:
        """Ends the card with none of the agent's words on it. Failing that, says how the run ended."""
        assert state.end
        bare = replace(state, replies=(), draft=(), thinking="", steps=(), todos=())
        try:
            await self._put(cards.finished(bare, self.run.view, "", [kit.markdown(note)] if note else ()))
        except PlatformError as error:
            if error.trouble == "transient":
                raise
            if note is not texts.AS_TEXT or state.end.reason:
                words = state.end.reason or note or card_texts.ENDINGS[state.end.outcome]
                await self.platform.say(self.run.to, words, key=f"{self.run.key}:ending")

    async def _put(self, card: Card) -> None:
        if self.card:
            await self.card.replace(card, insist=True)
        if not self.run.shown:
            to, key = self.run.to, self.run.key
            sent = await (self.card.show(to, key) if self.card else self.platform.send_card(to, card, key=key))
            self.run.shown = self.card is not None
            await self.journal.card_shown(sent)

    async def _alert(self, state: RunState) -> None:
        """Editing a card does not ring a phone."""
        assert state.end
        elapsed, outcome = state.last_event_at - state.started_at, state.end.outcome
        if outcome != "stopped" and (outcome != "done" or elapsed > _ALERT_AFTER):
            ending = card_texts.ENDINGS[outcome]
            text = texts.ALERT(ending=ending, time=duration(elapsed)) if elapsed >= 1 else ending
            with suppress(PlatformError):
                await self.platform.say(self.run.to, text, key=f"{self.run.key}:alert", mention=[self.run.asker.id])
