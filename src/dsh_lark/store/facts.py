"""Small JSON values that belong to the whole bot."""

import json
from typing import Any

from dsh_lark.store.database import Database


class Facts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, name: str) -> Any:
        """None if there is no such fact."""
        found = await self._database.rows("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(found[0]["value"]) if found else None

    async def set(self, name: str, value: object) -> None:
        await self._database.write("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))
