"""Card pieces that several commands share."""

import time

from dsh_lark.cards import kit
from dsh_lark.commands import messages
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.text import Text


def confirmation(title: Text, *body: Json, line: str) -> Card:
    """`line` is the command that goes ahead. It can be typed too, for an app whose buttons do not work."""
    confirm = kit.button(messages.CONFIRM, line, "danger")
    return kit.card(*body, confirm, kit.note(messages.OR_TYPE(line=line)), title=title, colour="orange")


def outcome(text: Text) -> Card:
    """Replaces a card whose buttons have done their job."""
    return kit.card(kit.markdown(text), summary=text)


def moment(timestamp: float) -> str:
    return time.strftime("%m-%d %H:%M", time.localtime(timestamp))
