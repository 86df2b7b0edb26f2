"""Model keys in what people send. They are masked before anything is stored or reaches the model."""

from dataclasses import replace

from dsh_lark.core.chat import Click, Message
from dsh_lark.core.redact import without_model_keys
from dsh_lark.core.text import Text
from dsh_lark.run import texts


def from_message(message: Message) -> tuple[Message, Text | None]:
    """The message without its keys, and what to tell its sender if it had any."""
    text = without_model_keys(message.text)
    return replace(message, text=text), None if text == message.text else texts.KEY_IN_MESSAGE


def from_click(click: Click) -> tuple[Click, Text | None]:
    """As `from_message`, for a form's text fields. The password field, `key`, is where a key belongs."""
    form = {
        name: without_model_keys(value) if isinstance(value, str) and name != "key" else value
        for name, value in click.form.items()
    }
    return replace(click, form=form), None if form == click.form else texts.KEY_IN_FORM
