"""Approvals that last an hour, or for one task. The former outlast a restart."""

import hashlib
import json
import math
import secrets
import time
from collections import deque
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from dsh_lark.cards.prompts import action_text
from dsh_lark.config.access import Access
from dsh_lark.core.chat import AccessLevel, Json, Person, Scope
from dsh_lark.core.events import ToolUse
from dsh_lark.core.redact import redact
from dsh_lark.core.text import clip
from dsh_lark.run.prefixes import prefix_of
from dsh_lark.run.records import Records

_HOUR = 3600
_SUBJECT_START, _SUBJECT_END = 340, 140
_ENDED_KEPT = 200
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
    """A task's key, or a digest of one command in one folder, the commands that start alike, or a tool on a path."""
    subject: str = field(compare=False)
    terms: str = field(compare=False, default="")
    """What else it is tied to: the folder, and any wider access."""
    id: str = field(compare=False, default_factory=lambda: secrets.token_hex(3))
    expires_at: float = field(compare=False, default=0)
    rests_on: tuple[Person, ...] = field(compare=False, default=())
    """Its holder and its giver, with the levels that they had then."""

    @property
    def is_from_admin(self) -> bool:
        return any(person.level is AccessLevel.ADMIN for person in self.rests_on)


def offers(scope: Scope, person: Person, call: ToolUse, directory: Path, task: str = "") -> dict[str, Grant]:
    """The grants that would cover a call, by the verdict that gives each. `task` is the key of a member's turn."""
    relevant = {name: value for name, value in call.arguments.items() if name not in _IRRELEVANT}

    def grant(subject: str, arguments: object) -> Grant:
        action = _digest(json.dumps([call.name, str(directory), arguments], sort_keys=True))
        return Grant(scope, person.id, action, subject, " · ".join([str(directory), *_terms(call)]))

    found = {"hour": grant(_action(call), relevant or call.id)}
    if call.name == "bash" and isinstance(command := relevant.pop("command", None), str):
        # The other arguments stay, so a grant within the sandbox never covers a command that leaves it.
        if prefix := prefix_of(command):
            found["similar"] = grant(f"{redact(prefix)} …", {**relevant, "starts": prefix})
        if task and "sandbox_permissions" not in relevant:
            found["task"] = Grant(scope, person.id, task, "bash: *", expires_at=math.inf)
    return found


def subject_of(call: ToolUse) -> str:
    """What the audit log says of a call."""
    return "\n".join([_action(call), *(f"[{term}]" for term in _terms(call))])


def abridged(text: str) -> str:
    """A long text loses its middle to a digest, so that no two look alike."""
    if len(text) <= _SUBJECT_START + _SUBJECT_END + 20:
        return text
    return f"{text[:_SUBJECT_START]} …[#{_digest(text)[:8]}]… {text[-_SUBJECT_END:]}"


def _action(call: ToolUse) -> str:
    return abridged(f"{call.name}: {action_text(call)[0]}")


def _terms(call: ToolUse) -> list[str]:
    given = {name: call.arguments.get(name) for name in ("workdir", "sandbox_permissions")}
    return [clip(redact(f"{name}: {value}"), 300) for name, value in given.items() if value]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Grants:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._grants: list[Grant] = []
        self._ended: deque[Grant] = deque(maxlen=_ENDED_KEPT)

    def live(self) -> list[Grant]:
        self._end([grant for grant in self._grants if grant.expires_at <= time.time()])
        return list(self._grants)

    def known(self) -> dict[str, Grant]:
        """By id, with those that ended lately, which cards may still list."""
        return {grant.id: grant for grant in (*self._ended, *self._grants)}

    async def load(self) -> None:
        self._grants = [_from_stored(stored) for stored in await self._records.grants()]

    async def add(self, grant: Grant, holder: Person, giver: Person) -> None:
        """Its hour starts now, however long the card waited. It replaces one for the same thing."""
        self._end([grant])
        expires_at = grant.expires_at or time.time() + _HOUR
        self._grants.append(replace(grant, expires_at=expires_at, rests_on=(holder, giver)))
        await self._save()

    async def revoke(self, grants: Collection[Grant]) -> None:
        if grants:
            self._end(grants)
            await self._save()

    async def withdraw(self, access: Access) -> None:
        """Revokes those whose holder or giver has lost rights since."""

        def is_void(grant: Grant) -> bool:
            return any(access.person(then.id, grant.scope.chat_id).level < then.level for then in grant.rests_on)

        await self.revoke(list(filter(is_void, self.live())))

    def end_task(self, key: str) -> None:
        self._end([grant for grant in self._grants if grant.action == key])

    def _end(self, grants: Collection[Grant]) -> None:
        self._ended.extend(grant for grant in self._grants if grant in grants)
        self._grants = [grant for grant in self._grants if grant not in grants]

    async def _save(self) -> None:
        await self._records.save_grants([asdict(grant) for grant in self.live() if math.isfinite(grant.expires_at)])


def _from_stored(stored: Json) -> Grant:
    people = tuple(Person(person["id"], AccessLevel(person["level"])) for person in stored["rests_on"])
    return Grant(**{**stored, "scope": Scope(**stored["scope"]), "rests_on": people})
