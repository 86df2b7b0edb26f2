"""Approvals that last an hour, or for one task. They live in memory, so a restart revokes them."""

import json
import math
import secrets
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from dsh_lark.cards.prompts import action_text
from dsh_lark.core.chat import Person, Scope
from dsh_lark.core.events import ToolUse
from dsh_lark.core.redact import redact
from dsh_lark.core.text import clip
from dsh_lark.run.prefixes import prefix_of

_HOUR = 3600
# They explain a call or hold the text to write; neither changes which command or path is allowed.
_IRRELEVANT = {
    *("description", "justification", "timeoutMs", "offset", "limit"),
    *("content", "old_string", "new_string", "replace_all"),
}


@dataclass(frozen=True, slots=True)
class Grant:
    scope: Scope
    person: str
    action: str
    """What it covers: one command in one folder, the commands that start alike, a tool on a path, or a task."""
    subject: str = field(compare=False)
    id: str = field(compare=False, default_factory=lambda: secrets.token_hex(3))
    expires_at: float = field(compare=False, default=0)


def offers(scope: Scope, person: Person, call: ToolUse, directory: Path, task: str = "") -> dict[str, Grant]:
    """The grants that would cover a call, by the verdict that gives each. `task` is the key of a member's turn."""
    relevant = {name: value for name, value in call.arguments.items() if name not in _IRRELEVANT}

    def grant(subject: str, arguments: object) -> Grant:
        return Grant(scope, person.id, json.dumps([call.name, str(directory), arguments], sort_keys=True), subject)

    found = {"hour": grant(subject_of(call), relevant or call.id)}
    if call.name == "bash" and isinstance(command := relevant.pop("command", None), str):
        # The other arguments stay, so a grant within the sandbox never covers a command that leaves it.
        if prefix := prefix_of(command):
            found["similar"] = grant(f"{redact(prefix)} …", {**relevant, "starts": prefix})
        if task and "sandbox_permissions" not in relevant:
            found["task"] = Grant(scope, person.id, task, "bash: *", expires_at=math.inf)
    return found


def subject_of(call: ToolUse) -> str:
    return clip(f"{call.name}: {action_text(call)[0]}", 500)


class Grants:
    def __init__(self) -> None:
        self._grants: list[Grant] = []

    def live(self) -> list[Grant]:
        self._grants = [grant for grant in self._grants if grant.expires_at > time.time()]
        return list(self._grants)

    def add(self, grant: Grant) -> None:
        """Its hour starts now, however long the card waited."""
        self._grants.append(replace(grant, expires_at=grant.expires_at or time.time() + _HOUR))

    def revoke(self, grant: Grant) -> None:
        self._grants = [kept for kept in self._grants if kept != grant]

    def end_task(self, key: str) -> None:
        self._grants = [kept for kept in self._grants if kept.action != key]
