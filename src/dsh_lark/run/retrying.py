"""Waits out a platform outage."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from dsh_lark.core.platform import PlatformError
from dsh_lark.system.tasks import backoff

T = TypeVar("T")


async def insist(call: Callable[[], Awaitable[T]], first_pause: float = 1, longest_pause: float = 60) -> T:
    """Repeats a platform call for as long as its failure may pass."""
    failures = 0
    while True:
        try:
            return await call()
        except PlatformError as error:
            if not error.may_pass:
                raise
        failures += 1
        await anyio.sleep(backoff(failures, first_pause, longest_pause))
