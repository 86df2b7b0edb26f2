"""Approvals that last an hour. They live in memory, so a restart revokes them."""

import json
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path

from dsh_lark.core.chat import Scope
from dsh_lark.core.events import ToolUse

_HOUR = 3600
# They explain a call or hold the text to write; neither changes which command or path is allowed.
_IRRELEVANT = {
    "description",
    "justification",
    "timeoutMs",
    "content",
    "old_string",
    "new_string",
    "replace_all",
    "offset",
    "limit",
}


@dataclass(frozen=True, slots=True)
class Grant:
    scope: Scope
    person: str
    action: str
    subject: str = field(compare=False)
    id: str = field(compare=False, default_factory=lambda: secrets.token_hex(3))
    expires_at: float = field(compare=False, default_factory=lambda: time.time() + _HOUR)


def action(call: ToolUse, directory: Path) -> str:
    """What a grant covers: this exact command in this folder, or this tool on this path."""
    relevant = {name: value for name, value in call.arguments.items() if name not in _IRRELEVANT}
    return json.dumps([call.name, str(directory), relevant or call.id], sort_keys=True)


class Grants:
    def __init__(self) -> None:
        self._grants: list[Grant] = []

    def live(self) -> list[Grant]:
        self._grants = [grant for grant in self._grants if grant.expires_at > time.time()]
        return list(self._grants)

    def add(self, grant: Grant) -> None:
        self._grants.append(grant)

    def revoke(self, grant: Grant) -> None:
        self._grants = [kept for kept in self._grants if kept != grant]
