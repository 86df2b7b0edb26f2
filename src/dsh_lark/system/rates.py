"""A limit on how much each person may send."""

from collections import defaultdict

from aiolimiter import AsyncLimiter


class PersonLimiter:
    def __init__(self, per_minute: int) -> None:
        self._rates: dict[str, AsyncLimiter] = defaultdict(lambda: AsyncLimiter(per_minute))

    async def admits(self, person_id: str) -> bool:
        if allowed := self._rates[person_id].has_capacity():
            await self._rates[person_id].acquire()
        return allowed
