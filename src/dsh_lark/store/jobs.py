"""The ledger, which accounts for every message."""

import hashlib
import json
import sqlite3
from dataclasses import asdict, dataclass
from typing import Literal, TypedDict, Unpack

from dsh_lark.core.chat import Address, Attachment, Message, Scope
from dsh_lark.core.text import Text
from dsh_lark.store.database import Database

State = Literal["received", "held", "kept", "queued", "running", "answered", "done"]
"""
received: on disk, not yet looked at. held: old, and waiting for "run it now?". kept: a file that waits for its
sender's next message. queued: waiting for its turn. running: handed over, so never run again unasked. answered: ended,
but not yet delivered.
"""


@dataclass(slots=True)
class Job:
    id: str
    message: Message
    to: Address
    state: State = "received"
    number: int = 0
    """What people call it in `/jobs`."""
    is_turn: bool = False
    card_id: str = ""
    reply_id: str = ""
    session: str = ""
    joined: str = ""
    outcome: str = ""
    reason: Text | None = None
    answer: str = ""
    input_tokens: int = 0
    output_tokens: int = 0

    def apply(self, changes: "Changes") -> None:
        for name, value in changes.items():
            setattr(self, name, value)


class Changes(TypedDict, total=False):
    state: State
    to: Address
    is_turn: bool
    card_id: str
    reply_id: str
    session: str
    joined: str
    outcome: str
    reason: Text | None
    answer: str
    input_tokens: int
    output_tokens: int


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, job: Job) -> bool:
        """False if it is known already, by its id or as the same text sent again under a new one."""
        message = job.message
        likeness = (
            message.sender,
            message.chat_id,
            message.thread_id,
            message.created_at,
            message.text,
            message.attachments,
        )
        columns = {
            "id": job.id,
            "fingerprint": hashlib.sha256(repr(likeness).encode()).hexdigest()[:32] if job.id == message.id else None,
            "sender": message.sender,
            "message": json.dumps(asdict(message), ensure_ascii=False),
            "created_at": message.created_at,
            **_columns({"state": job.state, "to": job.to, "is_turn": job.is_turn}),
        }
        names, slots = ", ".join(columns), ", ".join("?" * len(columns))
        sql = f"INSERT OR IGNORE INTO jobs ({names}) VALUES ({slots}) RETURNING number"
        added = await self._database.rows(sql, *columns.values())
        job.number = added[0]["number"] if added else 0
        return bool(added)

    async def update(self, job: Job, *, only_if: State | None = None, **changes: Unpack[Changes]) -> bool:
        """False if the job was no longer in the state `only_if`."""
        columns = _columns(changes)
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE jobs SET {assignments} WHERE id = ? AND state = coalesce(?, state)"
        if changed := await self._database.write(sql, *columns.values(), job.id, only_if):
            job.apply(changes)
        return bool(changed)

    async def where(self, condition: str, *values: object) -> list[Job]:
        return [_job(row) for row in await self._database.rows(f"SELECT * FROM jobs WHERE {condition}", *values)]

    async def one(self, condition: str, *values: object) -> Job | None:
        return next(iter(await self.where(f"{condition} LIMIT 1", *values)), None)

    async def open(self, state: State, scope: Scope | None = None) -> list[Job]:
        # The first term lets SQLite use the partial index.
        condition = "state != 'done' AND state = ? AND scope = coalesce(?, scope) ORDER BY +number"
        return await self.where(condition, state, scope and scope.key)

    async def joined(self, other_id: str, outcome: str) -> list[Job]:
        return await self.where("joined != '' AND joined = ? AND outcome = ? ORDER BY +number", other_id, outcome)

    async def recent_turns(self, scope: Scope, count: int) -> list[Job]:
        """Newest first."""
        return await self.where("scope = ? AND is_turn ORDER BY number DESC LIMIT ?", scope.key, count)

    async def newest_message_at(self) -> float:
        found = await self._database.rows(
            "SELECT created_at FROM jobs WHERE fingerprint NOT NULL ORDER BY created_at DESC LIMIT 1"
        )
        return found[0][0] if found else 0

    async def active_addresses(self, since: float, count: int) -> list[Address]:
        """The latest address in each of the scopes used most recently."""
        sql = (
            "SELECT scope, reply_to, in_thread, max(created_at) AS at FROM jobs INDEXED BY jobs_by_time "
            "WHERE created_at >= ? GROUP BY scope ORDER BY at DESC LIMIT ?"
        )
        return [_address(row) for row in await self._database.rows(sql, since, count)]

    async def forget_commands(self, before: float) -> None:
        await self._database.write("DELETE FROM jobs WHERE created_at < ? AND state = 'done' AND NOT is_turn", before)


def _columns(changes: Changes) -> dict[str, object]:
    columns: dict[str, object] = {name: value for name, value in changes.items() if name != "to"}
    if to := changes.get("to"):
        columns |= {"scope": to.scope.key, "reply_to": to.reply_to, "in_thread": to.in_thread}
    if "reason" in changes:
        reason = changes["reason"]
        columns["reason"] = json.dumps({"zh": reason.plain("zh"), "en": reason.plain("en")}) if reason else ""
    if "answer" in changes:
        columns["answer"] = changes["answer"].encode(errors="replace").decode()
    return columns


def _address(row: sqlite3.Row) -> Address:
    return Address(Scope.parse(row["scope"]), row["reply_to"], bool(row["in_thread"]))


def _job(row: sqlite3.Row) -> Job:
    message = json.loads(row["message"])
    message["attachments"] = tuple(Attachment(**attachment) for attachment in message["attachments"])
    plain = (
        "id",
        "state",
        "number",
        "card_id",
        "reply_id",
        "session",
        "joined",
        "outcome",
        "answer",
        "input_tokens",
        "output_tokens",
    )
    return Job(
        message=Message(**message),
        to=_address(row),
        is_turn=bool(row["is_turn"]),
        reason=Text("{zh}", "{en}", json.loads(row["reason"])) if row["reason"] else None,
        **{name: row[name] for name in plain},
    )
