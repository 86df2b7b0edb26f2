"""Card pieces that several commands share."""

import time
from collections.abc import Callable

from dsh_lark.cards import kit
from dsh_lark.commands import texts
from dsh_lark.commands.record import Call
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.text import Text, verbatim

ShowPerson = Callable[[str], Json]


def confirmation(title: Text, *body: Json, line: str) -> Card:
    """`line` is the command that goes ahead. It can be typed too, for an app whose buttons do not work."""
    confirm = kit.button(texts.CONFIRM, line, "danger")
    return kit.card(*body, confirm, kit.note(texts.OR_TYPE(line=line)), title=title, colour="orange")


def outcome(text: Text) -> Card:
    """Replaces a card whose buttons have done their job."""
    return kit.card(kit.markdown(text), summary=text)


async def post_with_people(call: Call, draw: Callable[[ShowPerson], Card]) -> None:
    """One mistyped id, or one from an earlier app, can get the whole card refused. It then shows ids for names."""
    try:
        await call.post(draw(kit.person))
    except PlatformError as error:
        if error.trouble != "refused":
            raise
        await call.post(draw(lambda open_id: kit.note(verbatim(open_id))))


def moment(timestamp: float) -> str:
    return time.strftime("%m-%d %H:%M", time.localtime(timestamp))
