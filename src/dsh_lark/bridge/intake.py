"""Admission. Every message and click passes the same checks: access, duplicate, age, role."""

import re
import time
import uuid
from collections.abc import Callable
from dataclasses import replace

import anyio
from aiolimiter import AsyncLimiter

from dsh_lark.bridge import limits, texts, waiting
from dsh_lark.bridge.door import Door
from dsh_lark.bridge.requests import Commands, Reply, Request
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.core.chat import AccessLevel, Address, Click, Message, Person, Recall
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.text import Text, UserError, duration
from dsh_lark.lark.events import UNREADABLE
from dsh_lark.store.jobs import Job, State
from dsh_lark.system.logs import explain

_CLICK_SECONDS = 2.2
_COMMAND_HOLDS_LANE = 2
"""A command keeps its place in the chat's order for this long. After that, later messages pass it."""
_UNUSABLE = {
    "audio": texts.NO_VOICE,
    "sticker": texts.NO_STICKERS,
    "folder": texts.NO_FOLDERS,
    UNREADABLE: texts.UNREADABLE,
}
_ATTACHMENT_MARK = re.compile(r"!\[image\]\([^()]*\)|<(?:file|folder|video) [^<>]*>|\[media:[^\[\]]*\]")
_WAITS_FOR_WORDS = {"image", "file", "media", "merge_forward"}


class Intake:
    def __init__(self, services: Services, scopes: Scopes, commands: Commands) -> None:
        self.door = Door(services)
        self._services, self._scopes, self._commands = services, scopes, commands
        self._lanes: dict[str, anyio.Event] = {}
        self._rates: dict[str, AsyncLimiter] = {}
        self._warned: dict[tuple[str, str], float] = {}

    async def message(self, message: Message) -> None:
        services = self._services
        if not message.addresses_bot or message.id in self.door.seen.ids:
            return
        if self.door.is_claim(message):
            await self.door.claim(message)
            return
        if services.access.person(message.sender, message.chat_id).level is AccessLevel.STRANGER:
            await self.door.remember(message)
            services.spawn("stranger_not_answered", lambda: self.door.turn_away(message))
            return
        stored = self._commands.storable(message.text)[: limits.MESSAGE_CHARACTERS + 1]
        job = Job(message.id, replace(message, text=stored), message.address())
        try:
            is_new = await services.store.jobs.add(job)
        except UserError as error:
            self._warn(message, texts.NOT_STORED(reason=error.text))
            raise
        if is_new:
            self.admit(replace(job, message=message))

    def admit(self, job: Job) -> None:
        """Takes a stored job further, after those that came before it in its chat."""
        chat = job.message.chat_id
        ahead, placed = self._lanes.get(chat), anyio.Event()
        self._lanes[chat] = placed

        async def follow() -> None:
            try:
                if ahead:
                    await ahead.wait()
                await self._route(job, placed)
            except Exception as error:
                placed.set()
                await self._end(job, "refused", explain(error, "message_refused"))
            finally:
                placed.set()
                if self._lanes.get(chat) is placed:
                    del self._lanes[chat]

        self._services.spawn("message_failed", follow)

    async def recall(self, recall: Recall) -> None:
        for worker in self._scopes.workers.values():
            for waiter in worker.queue:
                if waiter.job.message.id == recall.message_id and not waiter.steers:
                    self._services.spawn("recall_failed", lambda: worker.cancel(waiter, texts.CANCELLED_BY_RECALL))  # noqa: B023
                    return
        job = await self._services.store.jobs.one("id = ? AND state IN ('held', 'kept')", recall.message_id)
        if job and await self._services.store.jobs.update(job, only_if=job.state, state="done", outcome="cancelled"):
            self._services.spawn("recall_failed", lambda: waiting.close(self._services, job, texts.CANCELLED_BY_RECALL))

    async def click(self, click: Click) -> Reply:
        person = self._services.access.person(click.sender, click.chat_id)
        if click.scope.chat_id != click.chat_id:
            return texts.FORWARDED_CARD
        if person.level is AccessLevel.STRANGER:
            return texts.STRANGER(id=click.sender)
        if not await self._within_rate(person):
            return texts.TOO_FAST(limit=limits.MESSAGES_PER_MINUTE)
        request = Request(uuid.uuid4().hex, click.line, person, click.address, form=click.form)
        replies: list[Reply] = []
        done, late = anyio.Event(), False

        async def work() -> None:
            replies.append(reply := await self._run(request))
            done.set()
            if late and isinstance(reply, dict):
                await self._services.lark.patch_card(click.scope, click.message_id, reply)
            elif late:
                await self._send(click.address, reply)

        self._services.spawn("click_failed", work)
        with anyio.move_on_after(_CLICK_SECONDS):
            await done.wait()
        late = not replies
        return texts.WORKING if late else replies[0]

    async def _route(self, job: Job, placed: anyio.Event) -> None:
        services, ledger = self._services, self._services.store.jobs
        if job.state == "queued":
            self._scopes.submit(job)  # It was admitted before a restart.
            return
        message = job.message = await services.lark.chats.with_thread(job.message)
        job.to = message.address(await services.store.scopes.isolated(message.scope, message.sender))
        person = services.access.person(message.sender, message.chat_id)
        age, freshness = time.time() - message.created_at, services.settings.event_freshness_ms / 1000
        is_old = 0 < freshness < age
        if not await self._within_rate(person):
            self._warn(message, too_fast := texts.TOO_FAST(limit=limits.MESSAGES_PER_MINUTE))
            await ledger.update(job, state="done", outcome="refused", reason=too_fast)
        elif len(message.text) > limits.MESSAGE_CHARACTERS:
            raise UserError(texts.TOO_LONG(limit=f"{limits.MESSAGE_CHARACTERS:,}"))
        elif self._commands.recognises(message.text):
            if is_old:
                raise UserError(texts.OLD_COMMAND(age=duration(age)))
            await self._command(job, person, placed)
        elif message.kind in _UNUSABLE:
            raise UserError(_UNUSABLE[message.kind])
        elif message.kind in _WAITS_FOR_WORDS or (message.attachments and not _has_words(message)):
            await ledger.update(job, state="kept", to=job.to)
            placed.set()
            self._warn(message, texts.KEPT)
        elif not message.text and not message.parent_id:
            raise UserError(texts.EMPTY)
        elif not message.attachments and services.broker.settle_typed(
            job.to.scope, person, message.text, message.created_at, message.parent_id
        ):
            await ledger.update(job, state="done", outcome="reply", to=job.to)
        elif is_old:
            await ledger.update(job, state="held", to=job.to)
            placed.set()
            await waiting.held(services, job)
        else:
            self._scopes.submit(job, steer=True)

    async def _command(self, job: Job, person: Person, placed: anyio.Event) -> None:
        await self._services.store.jobs.update(job, state="running", to=job.to)
        async with anyio.create_task_group() as timer:
            timer.start_soon(_after, _COMMAND_HOLDS_LANE, placed.set)
            reply = await self._run(Request(job.id, job.message.text, person, job.to, job.message))
            timer.cancel_scope.cancel()
        placed.set()
        await self._end(job, "command", reply)

    async def _run(self, request: Request) -> Reply:
        try:
            return await self._commands.run(request)
        except Exception as error:
            return explain(error, "command_refused")

    async def _end(self, job: Job, outcome: str, reply: Reply) -> None:
        state: State = "done"
        reason = reply if outcome == "refused" and isinstance(reply, Text) else None
        try:
            if job.card_id and reason:
                await waiting.close(self._services, job, reason)
            else:
                await self._send(job.to, reply, f"{job.id}:reply")
        except PlatformError as error:
            # What is left to say goes the way of an undelivered answer.
            state = "answered"
            reason = reply if isinstance(reply, Text) and error.may_pass else error.text
        await self._services.store.jobs.update(job, state=state, outcome=outcome, reason=reason, to=job.to)
        if state == "answered":
            self._scopes.deliver_later(job)

    async def _send(self, to: Address, reply: Reply, key: str = "") -> None:
        if isinstance(reply, Text):
            await self._services.lark.say(to, reply, key=key)
        elif reply:
            await self._services.lark.send_card(to, reply, key=key)

    async def _within_rate(self, person: Person) -> bool:
        rate = self._rates.setdefault(person.id, AsyncLimiter(limits.MESSAGES_PER_MINUTE))
        if allowed := rate.has_capacity():
            await rate.acquire()
        return allowed

    def _warn(self, message: Message, text: Text) -> None:
        """Says it once for a burst of messages."""
        now, key = time.monotonic(), (message.chat_id + message.sender, text.en)
        self._warned = {other: at for other, at in self._warned.items() if now - at < 10}
        if key not in self._warned:
            self._warned[key] = now
            self._services.spawn("warning_not_sent", lambda: self._services.lark.say(message.address(), text))


def _has_words(message: Message) -> bool:
    return bool(_ATTACHMENT_MARK.sub("", message.text).strip())


async def _after(seconds: float, action: Callable[[], None]) -> None:
    await anyio.sleep(seconds)
    action()
