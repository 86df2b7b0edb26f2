"""What it takes to close a prompt's card, also after a restart."""

from dataclasses import dataclass

from dsh_lark.core.chat import Address, Card


@dataclass(frozen=True, slots=True)
class PromptCard:
    key: str
    """The key that it is sent with."""
    prompt_id: str
    to: Address
    closing: Card
    """What replaces it."""
    message_id: str = ""
    """Empty until the platform has confirmed the send."""
