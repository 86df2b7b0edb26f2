"""The platform's time, with which a message's time must be compared, since this machine's clock may be wrong."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

_TOLERANCE = 2
"""The header has whole seconds, so a local clock that agrees with it is the more exact."""


class PlatformClock:
    def __init__(self) -> None:
        self._offset: float | None = None
        """From the monotonic clock, which stays true when the local one is set. A reconnect corrects it after sleep."""

    @property
    def is_set(self) -> bool:
        return self._offset is not None

    def set(self, date_header: str, call_began: float) -> None:
        """`call_began` is by the monotonic clock."""
        ours, now = time.time(), time.monotonic()
        if self.is_set and now - call_began > _TOLERANCE / 2:
            return  # The time in a reply that was slow, or read late, is stale.
        with suppress(ValueError):
            theirs = parsedate_to_datetime(date_header).timestamp() + 0.5
            self._offset = (ours if abs(theirs - ours) < _TOLERANCE else theirs) - now

    def now(self) -> float:
        """The local time until the platform has answered once."""
        return time.time() if self._offset is None else time.monotonic() + self._offset


platform_clock = PlatformClock()
