"""Asking before a command goes ahead. The answer is tied to the state that the card showed."""

import hashlib

from dsh_lark.cards import kit
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.text import Text, fold
from dsh_lark.extension import texts

_PLAIN_ANSWERS = ("confirm", "yes")


def confirmation_code(subject: object) -> str:
    """None is the subject of a command whose own words say all that it will do."""
    return _PLAIN_ANSWERS[0] if subject is None else hashlib.sha256(ascii(subject).encode()).hexdigest()[:6]


def unconfirmed(typed: str, subject: object, title: Text, *body: Json | None, line: str) -> Card | None:
    """The card that asks, unless `typed` is the code that it gave for this very `subject`.

    Its button runs `line` with that code, which can be typed too, for an app whose buttons do not work.
    """
    code = confirmation_code(subject)
    if fold(typed) in (_PLAIN_ANSWERS if subject is None else [code]):
        return None
    changed = kit.markdown(texts.LOOK_AGAIN) if typed else None
    controls = (kit.button(texts.CONFIRM, f"{line} {code}", "danger"), kit.note(texts.OR_TYPE(line=f"{line} {code}")))
    return kit.card(changed, *body, *controls, title=title, colour="orange")
