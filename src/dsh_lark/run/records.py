"""Where prompts, grants and decisions are written down."""

from typing import Protocol

from dsh_lark.core.chat import Card, Decision, Json
from dsh_lark.core.prompt_card import PromptCard


class Records(Protocol):
    """A subclass that defines only `record` keeps nothing across a restart."""

    async def record(self, decision: Decision) -> None: ...

    async def save_card(self, card: PromptCard) -> None:
        return

    async def prompt_settled(self, prompt_id: str, closing: Card) -> None:
        return

    async def forget_card(self, key: str) -> None:
        return

    async def open_cards(self) -> list[PromptCard]:
        return []

    async def save_grants(self, grants: list[Json]) -> None:
        return

    async def grants(self) -> list[Json]:
        return []
