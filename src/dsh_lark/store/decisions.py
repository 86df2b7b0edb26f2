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
        return [
            (Scope.parse(row["scope"]), row["message_id"])
            for row in await self._database.rows("SELECT * FROM open_prompts")
        ]

    async def record(self, decision: Decision) -> None:
        values = (decision.at, decision.scope.key, decision.asker, decision.decider, decision.verdict, decision.subject)
        await self._database.write("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)", *values)

    async def recent(self, scope: Scope | None, count: int) -> list[Decision]:
        """Newest first, in one scope or in all."""
        where, values = ("WHERE scope = ? ORDER BY at DESC", [scope.key]) if scope else ("ORDER BY rowid DESC", [])
        return [
            Decision(
                Scope.parse(row["scope"]), row["asker"], row["decider"], row["decision"], row["subject"], row["at"]
            )
            for row in await self._database.rows(f"SELECT * FROM audit {where} LIMIT ?", *values, count)
        ]
