"""Tokens spent, and context used."""

from dsh_lark.store.database import Database


class UsageStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def by_day(self, since: float, scopes: str) -> dict[str, tuple[int, int]]:
        """Input and output tokens by local ISO date, in the scopes whose key starts with `scopes` and a colon."""
        sql = (
            "SELECT date(created_at, 'unixepoch', 'localtime'), sum(input_tokens), sum(output_tokens) FROM jobs "
            "WHERE created_at >= ? AND (? = '' OR instr(scope || ':', ? || ':') = 1) GROUP BY 1"
        )
        return {row[0]: (row[1], row[2]) for row in await self._database.rows(sql, since, scopes, scopes)}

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
