"""Tokens spent, and context used."""

from datetime import date, datetime, tzinfo

from dsh_lark.store.database import Database


class UsageStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def by_day(self, since: float, scopes: str, zone: tzinfo | None) -> dict[date, tuple[int, int]]:
        """Input and output tokens by day, in the scopes whose key starts with `scopes` and a colon."""
        # Every zone's day begins on a quarter of an hour.
        sql = (
            "SELECT CAST(created_at / 900 AS INT) * 900, sum(input_tokens), sum(output_tokens) FROM jobs "
            "WHERE created_at >= ? AND (? = '' OR instr(scope || ':', ? || ':') = 1) GROUP BY 1"
        )
        days: dict[date, tuple[int, int]] = {}
        for start, used, produced in await self._database.rows(sql, since, scopes, scopes):
            before = days.get(day := datetime.fromtimestamp(start, zone).date(), (0, 0))
            days[day] = before[0] + used, before[1] + produced
        return days

    async def context(self, session: str) -> tuple[int, int]:
        """Tokens used and the window's size; 0 where unknown."""
        found = await self._database.rows("SELECT used, size FROM contexts WHERE session = ?", session)
        return (found[0]["used"], found[0]["size"]) if found else (0, 0)

    async def set_context(self, session: str, used: int, size: int) -> None:
        """dsh reports the size only when it changes, so 0 keeps the last one."""
        sql = (
            "INSERT INTO contexts VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET used = excluded.used, size = coalesce(nullif(excluded.size, 0), size)"
        )
        await self._database.write(sql, session, used, size)
