"""Keeps calls within the platform's rate limits."""

import time
from collections import OrderedDict

from aiolimiter import AsyncLimiter

# A bucket lets its burst and one window's refill through in any window, so the two together stay under the limit.
_API_SECOND = (20, 0.8)  # 50 a second
_API_MINUTE = (240, 20.0)  # 1000 a minute
_CHAT = (3, 1.5)  # 5 a second
_CARD = (5, 1.25)  # 10 a second
_KEPT_BUCKETS = 2000
_CALM_AFTER = 60
_SLOWEST = 16


class Pacer:
    def __init__(self) -> None:
        self._buckets: OrderedDict[tuple[str, tuple[int, float]], AsyncLimiter] = OrderedDict()
        self._throttled_at = 0.0
        self._slowdown = 1

    async def admit(self, api: str, chat: str, card: str) -> None:
        for key, rate in ((chat, _CHAT), (card, _CARD), (api, _API_MINUTE), (api, _API_SECOND)):
            if key:
                bucket = self._buckets.setdefault((key, rate), AsyncLimiter(*rate))
                self._buckets.move_to_end((key, rate))
                if len(self._buckets) > _KEPT_BUCKETS:
                    self._buckets.popitem(last=False)
                await bucket.acquire()

    def throttled(self) -> None:
        self._slowdown = min(_SLOWEST, self.slowdown * 2)
        self._throttled_at = time.monotonic()

    @property
    def slowdown(self) -> int:
        """The factor on update intervals. It doubles with each rate-limit error, until a minute passes without one."""
        return self._slowdown if time.monotonic() - self._throttled_at < _CALM_AFTER else 1
