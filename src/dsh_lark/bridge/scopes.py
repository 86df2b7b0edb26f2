"""All the scopes in use: it hands out work, and closes the sessions that sit idle."""

import time

import anyio

from dsh_lark.bridge import limits, texts
from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.worker import Worker
from dsh_lark.core.chat import Address, Message, Scope
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import UserError
from dsh_lark.run.conversation import Runtime
from dsh_lark.store.jobs import Job
from dsh_lark.system.logs import contained


class Scopes:
    def __init__(self, services: Services, runtime: Runtime) -> None:
        self.workers: dict[Scope, Worker] = {}
        self.undelivered: list[Job] = []
        """Jobs that have ended, and whose answer the platform has not taken yet."""
        self.changed = Signal()
        self.hooks: list[TurnHook] = []
        self._services, self._runtime = services, runtime
        self._closing = False

    def worker(self, scope: Scope) -> Worker:
        """Use it at once: one that stays idle is dropped."""
        if scope not in self.workers:
            self.workers[scope] = Worker(self._services, self._runtime, self.hooks, scope, self.deliver_later)
            self.workers[scope].closing = self._closing
        self.workers[scope].used_at = time.monotonic()
        return self.workers[scope]

    def submit(self, job: Job, *, steer: bool = False) -> None:
        worker = self.worker(job.to.scope)
        if worker.is_idle and sum(not other.is_idle for other in self.workers.values()) >= limits.RUNS_AT_ONCE:
            raise UserError(texts.TOO_MANY_RUNS(limit=limits.RUNS_AT_ONCE))
        worker.submit(job, steer=steer)

    async def start(self, key: str, to: Address, sender: str, text: str, *, kind: str = "text") -> None:
        """Queues a turn that no chat message stands for. The same `key` is queued only once."""
        scope = to.scope
        await self.enqueue(
            Job(key, Message("", scope.chat_id, sender, text, time.time(), scope.is_group, kind=kind), to)
        )

    async def enqueue(self, job: Job) -> None:
        job.state = "queued"
        if await self._services.store.jobs.add(job):
            try:
                self.submit(job)
            except UserError as error:
                await self._services.store.jobs.update(job, state="done", outcome="refused", reason=error.text)
                raise

    def deliver_later(self, job: Job) -> None:
        self.undelivered.append(job)
        self.changed.notify()

    async def retire_idle(self) -> None:
        while True:
            await anyio.sleep(5)
            oldest_first = sorted(self.workers.values(), key=lambda worker: worker.used_at)
            for worker in oldest_first:
                rested = time.monotonic() - worker.used_at
                if rested > (2 if len(self.workers) > limits.OPEN_SESSIONS else limits.SESSION_IDLE_SECONDS):
                    with contained("session_not_retired"):
                        await self._retire(worker)

    async def shut_down(self) -> None:
        """Ends the running turns as interrupted. Queued ones stay in the ledger for the next start."""
        self._closing = True
        workers = list(self.workers.values())
        for worker in workers:
            worker.closing = True
            worker.changed.notify()
            if worker.running:
                worker.running.run.cut("interrupted", texts.SHUT_DOWN)
        for worker in workers:
            await worker.changed.until(lambda: worker.is_idle)  # noqa: B023

    async def _retire(self, worker: Worker) -> None:
        session, used_at = worker.conversation.session, worker.used_at
        if session and session.id == worker.conversation.relayed:
            return
        if not worker.is_idle or (session and await session.has_background_work()) or not worker.is_idle:
            return
        async with worker.held():
            await worker.conversation.close()
        if worker.is_idle and worker.used_at == used_at:
            del self.workers[worker.scope]
