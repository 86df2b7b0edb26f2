"""The ledger's turns, read as a scope's transcript."""

import json
from collections.abc import Sequence

from dsh_lark.core.chat import Scope
from dsh_lark.store.database import Database
from dsh_lark.store.jobs import Job, Ledger

_ENDED = "scope = ? AND is_turn AND state IN ('answered', 'done')"


class Transcripts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def turns(self, scope: Scope) -> list[Job]:
        """Oldest first."""
        return await Ledger(self._database).where(f"{_ENDED} ORDER BY number", scope.key)

    async def length(self, scope: Scope) -> int:
        """A prompt and its answer are two messages."""
        found = await self._database.rows(f"SELECT total(1 + (answer != '')) FROM jobs WHERE {_ENDED}", scope.key)
        return int(found[0][0])

    async def trim(self, turns: Sequence[Job]) -> None:
        """Their rows stay as long as a command's do, to recognise a redelivered message and to count tokens."""
        sql = (
            "UPDATE jobs SET is_turn = 0, answer = '', message = json_set(message, '$.text', '', '$.kind', 'archived') "
            "WHERE number IN (SELECT value FROM json_each(?))"
        )
        await self._database.write(sql, json.dumps([turn.number for turn in turns]))
