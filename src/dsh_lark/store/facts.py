"""Small JSON values that belong to the whole bot."""

import json
from dataclasses import dataclass
from typing import Any

from dsh_lark.store.database import Database


@dataclass(frozen=True, slots=True)
class Facts:
    _database: Database

    async def get(self, name: str) -> Any:
        """None if there is no such fact."""
        found = await self._database.rows("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(found[0]["value"]) if found else None

    async def set(self, name: str, value: object) -> None:
        await self._database.write("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))
