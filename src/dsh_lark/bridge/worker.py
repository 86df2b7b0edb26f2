"""A scope's ordered, bounded queue, and the turns taken from it one at a time."""

import time
import uuid
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio

from dsh_lark.bridge import limits, texts, waiting
from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.turns import AGENT_COMMAND, JobTurn
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import Address, Message, Scope
from dsh_lark.core.events import Ended
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Text, UserError
from dsh_lark.run.conversation import Conversation, Runtime
from dsh_lark.store.jobs import Job
from dsh_lark.system.logs import contained

UNPROMPTED = "unprompted"
"""The `Message.kind` of a turn that the agent started by itself."""


@dataclass(slots=True, eq=False)
class Waiter:
    job: Job
    announced: anyio.Event = field(default_factory=anyio.Event)
    steers: JobTurn | None = None
    """The turn that it joins. It stays in the queue until the model takes it, in case that never happens."""


class Worker:
    def __init__(
        self,
        services: Services,
        runtime: Runtime,
        hooks: Sequence[TurnHook],
        scope: Scope,
        undelivered: Callable[[Job], None],
    ) -> None:
        self.scope = scope
        self.queue: deque[Waiter] = deque()
        self.turn: JobTurn | None = None
        """The turn in progress, or else the last one."""
        self.conversation = Conversation(runtime, self._unprompted)
        self.changed = Signal()
        self.used_at = time.monotonic()
        self.closing = False
        self._services, self._hooks, self._undelivered = services, hooks, undelivered
        self._performing = 0
        self._held = False
        self._draining = False

    @property
    def running(self) -> JobTurn | None:
        return self.turn if self.turn and not self.turn.run.state.end else None

    @property
    def is_idle(self) -> bool:
        return not (self._performing or self._draining or self._held)

    def submit(self, job: Job, *, steer: bool = False) -> None:
        """With `steer`, a follow-up from the person whose turn is running joins that turn."""
        if len(self.queue) >= limits.QUEUE_DEPTH:
            raise UserError(texts.QUEUE_FULL(limit=limits.QUEUE_DEPTH))
        ahead = self.queue[-1] if self.queue else None
        waiter = Waiter(job)
        self.queue.append(waiter)
        if self.running or ahead or self._held:
            waiter.steers = self.running if steer and self._may_join(job) else None
            self._services.spawn("job_not_announced", lambda: self._announce(waiter, ahead))
        else:
            waiter.announced.set()
        if not self._draining:
            self._draining = True
            self._services.spawn("queue_failed", self._drain)

    async def cancel(self, waiter: Waiter, reason: Text) -> None:
        self.queue.remove(waiter)
        self.changed.notify()
        await self._services.store.jobs.update(waiter.job, state="done", outcome="cancelled")

        async def close() -> None:
            await waiter.announced.wait()
            await waiting.close(self._services, waiter.job, reason)

        # Not awaited: a card cannot be written to while the click on it is unanswered.
        self._services.spawn("card_not_closed", close)

    @asynccontextmanager
    async def held(self, *, stop: bool = False) -> AsyncIterator[None]:
        """Keeps turns from starting, while the session or its files are changed.

        If a turn is running, `stop` stops it; without that it is an error.
        """
        if self.running and not stop:
            raise UserError(texts.BUSY)
        await self.changed.until(lambda: not self._held)
        self._held = True
        try:
            while self._performing:
                if self.running:
                    if not stop:
                        raise UserError(texts.BUSY)
                    self.running.run.cut("stopped")
                await self.changed.until(lambda: self.running or not self._performing)
            yield
        finally:
            self._held = False
            self.changed.notify()

    async def attach(self, to: Address, sender: str) -> None:
        """Opens the scope's session without a turn, so that turns which start elsewhere appear at `to`."""
        async with self.held():
            chosen = await self._services.store.scopes.settings(self.scope)
            turn = self.turn = JobTurn(
                self._services, self._hooks, self.conversation, _unprompted_job(to, sender), chosen
            )
            turn.run.apply(Ended("done"))
            await turn.open()

    def _may_join(self, job: Job) -> bool:
        running, sender = self.running, job.message.sender
        return bool(
            running
            and not job.card_id
            and Capability.STEER in self._services.adapter.capabilities
            and running.job.message.sender == sender
            and running.job.message.kind != AGENT_COMMAND
            and running.job.to.in_thread == job.to.in_thread
            and all(
                waiter.steers for waiter in self.queue if waiter.job.message.sender == sender and waiter.job is not job
            )
        )

    async def _announce(self, waiter: Waiter, ahead: Waiter | None) -> None:
        try:
            await self._services.store.jobs.update(
                waiter.job, only_if=waiter.job.state, state="queued", to=waiter.job.to
            )
            if ahead and waiter.steers:
                await ahead.announced.wait()
            if not await self._steer(waiter) and waiter in self.queue:
                await waiting.queued(self._services, waiter.job, self.queue.index(waiter) + 1)
        finally:
            waiter.announced.set()
            self.changed.notify()

    async def _steer(self, waiter: Waiter) -> bool:
        if not (turn := waiter.steers):
            return False

        async def taken() -> None:
            with suppress(ValueError):
                self.queue.remove(waiter)
            self.changed.notify()
            await self._services.store.jobs.update(
                waiter.job, state="done", outcome="steered", is_turn=True, joined=turn.job.id
            )

        try:
            await turn.run.changed.until(lambda: turn.run.state.turn_started or turn.run.state.end)
            prompt = await turn.prompt_for(waiter.job)
            if not turn.run.state.end and self.conversation.session and waiter in self.queue:
                await self.conversation.session.steer(prompt, taken)
                self._services.spawn(
                    "steer_not_acknowledged", lambda: self._services.lark.say(waiter.job.to, texts.STEERED)
                )
                return True
        except UserError:
            pass  # It runs as a turn of its own, whose card then names the trouble.
        waiter.steers = None
        return False

    async def _drain(self) -> None:
        try:
            while self.queue and not self.closing:
                chosen = await self._services.store.scopes.settings(self.scope)
                if self._may_start():
                    await self._perform(
                        self._begin(
                            JobTurn(self._services, self._hooks, self.conversation, self.queue.popleft().job, chosen)
                        )
                    )
                else:
                    await self.changed.until(lambda: not self.queue or self.closing or self._may_start())
        finally:
            self._draining = False
            self.changed.notify()

    def _may_start(self) -> bool:
        if not self.queue or self._performing or self._held or self.closing:
            return False
        return self.queue[0].announced.is_set() and not self.queue[0].steers

    def _begin(self, turn: JobTurn) -> JobTurn:
        self.turn = turn
        self._performing += 1
        self.changed.notify()
        return turn

    async def _perform(self, turn: JobTurn) -> None:
        try:
            with contained("turn_failed"):
                await turn.perform()
            if turn.job.state == "answered":
                self._undelivered(turn.job)
            with contained("steers_not_released"):
                await self._release_steers(turn)
        finally:
            self._performing -= 1
            self.used_at = time.monotonic()
            self.changed.notify()

    async def _release_steers(self, turn: JobTurn) -> None:
        """Follow-ups that the turn never took end with it if it was stopped, and otherwise run next."""
        for waiter in [waiter for waiter in self.queue if waiter.steers is turn]:
            await waiter.announced.wait()
            if turn.job.outcome in ("done", "failed"):
                # The agent starts another turn for what is left in its inbox.
                await self.changed.until(lambda: waiter not in self.queue, 2)  # noqa: B023
            if waiter not in self.queue:
                continue
            if turn.job.outcome == "stopped":
                await self.cancel(waiter, texts.STOPPED_TOO)
            else:
                if self.running:
                    waiter.steers = self.running  # That turn is yet to take it.
                    continue
                if turn.job.outcome in ("done", "failed"):
                    await self.conversation.halt()
                waiter.steers = None

    def _unprompted(self) -> None:
        """The turn goes on from the last one, in its place and on its asker's rights."""
        if not (last := self.turn):
            return
        job = _unprompted_job(last.job.to, last.job.message.sender)
        turn = self._begin(JobTurn(self._services, self._hooks, self.conversation, job, last.plan.chosen))
        turn.plan.prompted, turn.plan.session = False, last.plan.session
        turn.plan.cwd = last.plan.cwd
        turn.plan.mark = self.conversation.session.mark if self.conversation.session else None
        self._services.spawn("turn_failed", lambda: self._perform(turn))


def _unprompted_job(to: Address, sender: str) -> Job:
    message = Message("", to.scope.chat_id, sender, "", time.time(), to.scope.is_group, kind=UNPROMPTED)
    return Job(f"{UNPROMPTED}-{uuid.uuid4().hex}", message, to, "running", is_turn=True)
