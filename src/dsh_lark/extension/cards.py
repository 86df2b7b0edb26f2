"""Card pieces that several commands share."""

from collections.abc import Callable
from datetime import datetime

from dsh_lark.cards import kit
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.text import Text, verbatim
from dsh_lark.extension.command import Call

ShowPerson = Callable[[str], Json]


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


def moment(timestamp: float, *, clock_only: bool = False) -> Text:
    """In a card's Markdown, each reader's device shows it in its own zone. In plain text it names the machine's."""
    formats = "time_sec" if clock_only else "date_num,time"
    template = f"{{plain:@{int(timestamp * 1000)},{formats}}}"
    return Text(template, template)(plain=f"{datetime.fromtimestamp(timestamp).astimezone():%Y-%m-%d %H:%M UTC%z}")
