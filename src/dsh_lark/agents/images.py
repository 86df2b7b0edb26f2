"""Sending images over a protocol that does not say which models take them."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from dsh_lark.core.agent import Host, Prompt
from dsh_lark.core.events import Notice
from dsh_lark.core.text import UserError
from dsh_lark.dsh import errors, texts

T = TypeVar("T")


async def with_images_if_taken(send: Callable[[Prompt], Awaitable[T]], prompt: Prompt, host: Host) -> T:
    """Sends a prompt, and again without images if dsh refuses them. Nothing has run by then; the text has the paths."""
    try:
        return await send(prompt)
    except UserError as error:
        if not (prompt.images and errors.is_image_refusal(str(error))):
            raise
    host.emit(Notice(texts.IMAGES_REFUSED))
    return await send(Prompt(prompt.text))
