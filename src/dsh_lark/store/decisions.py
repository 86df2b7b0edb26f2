"""Open prompt cards, grants and the audit log."""

import json

from dsh_lark.core.chat import Address, Card, Decision, Json, Scope
from dsh_lark.core.prompt_card import PromptCard
from dsh_lark.store.database import Database
from dsh_lark.store.facts import Facts

_GRANTS_FACT = "grants"


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database, self._facts = database, Facts(database)

    async def save_card(self, card: PromptCard) -> None:
        to = (card.to.scope.key, card.to.reply_to, card.to.in_thread)
        values = (card.key, card.prompt_id, *to, json.dumps(card.closing), card.message_id)
        await self._database.write("INSERT OR REPLACE INTO prompt_cards VALUES (?, ?, ?, ?, ?, ?, ?)", *values)

    async def prompt_settled(self, prompt_id: str, closing: Card) -> None:
        sql = "UPDATE prompt_cards SET closing = ? WHERE prompt = ?"
        await self._database.write(sql, json.dumps(closing), prompt_id)

    async def forget_card(self, key: str) -> None:
        await self._database.write("DELETE FROM prompt_cards WHERE key = ?", key)

    async def open_cards(self) -> list[PromptCard]:
        rows = await self._database.rows("SELECT * FROM prompt_cards")
        return [
            PromptCard(key, prompt, Address(Scope.parse(scope), reply_to, bool(in_thread)), json.loads(closing), sent)
            for key, prompt, scope, reply_to, in_thread, closing, sent in rows
        ]

    async def save_grants(self, grants: list[Json]) -> None:
        await self._facts.set(_GRANTS_FACT, grants)

    async def grants(self) -> list[Json]:
        return await self._facts.get(_GRANTS_FACT) or []

    async def record(self, decision: Decision) -> None:
        values = (decision.at, decision.scope.key, decision.asker, decision.decider, decision.verdict, decision.subject)
        await self._database.write("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)", *values)

    async def recent(self, scope: Scope | None, count: int) -> list[Decision]:
        """Newest first, in one scope or in all."""
        where, values = ("WHERE scope = ? ORDER BY at DESC", [scope.key]) if scope else ("ORDER BY rowid DESC", [])
        sql = f"SELECT scope, asker, decider, decision, subject, at FROM audit {where} LIMIT ?"
        return [Decision(Scope.parse(key), *rest) for key, *rest in await self._database.rows(sql, *values, count)]
