"""Open prompt cards, and the audit log."""

from dsh_lark.core.chat import Decision, Scope
from dsh_lark.store.database import Database


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def prompt_opened(self, scope: Scope, message_id: str) -> None:
        await self._database.write("INSERT OR IGNORE INTO open_prompts VALUES (?, ?)", message_id, scope.key)

    async def prompt_closed(self, message_id: str) -> None:
        await self._database.write("DELETE FROM open_prompts WHERE message_id = ?", message_id)

    async def open_prompts(self) -> list[tuple[Scope, str]]:
        rows = await self._database.rows("SELECT scope, message_id FROM open_prompts")
        return [(Scope.parse(key), message_id) for key, message_id in rows]

    async def record(self, decision: Decision) -> None:
        values = (decision.at, decision.scope.key, decision.asker, decision.decider, decision.verdict, decision.subject)
        await self._database.write("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)", *values)

    async def recent(self, scope: Scope | None, count: int) -> list[Decision]:
        """Newest first, in one scope or in all."""
        where, values = ("WHERE scope = ? ORDER BY at DESC", [scope.key]) if scope else ("ORDER BY rowid DESC", [])
        sql = f"SELECT scope, asker, decider, decision, subject, at FROM audit {where} LIMIT ?"
        return [Decision(Scope.parse(key), *rest) for key, *rest in await self._database.rows(sql, *values, count)]
