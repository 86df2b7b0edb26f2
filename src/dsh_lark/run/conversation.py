"""A scope's open session, and the runs on it. The daemon and the guardian both run turns through this."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import anyio

from dsh_lark.core import events as ev
from dsh_lark.core.agent import (
    Adapter,
    Answer,
    Capability,
    Options,
    Origin,
    Prompt,
    Question,
    Ruling,
    Session,
    SessionSpec,
    SessionUnusable,
)
from dsh_lark.core.chat import AccessLevel, Json, Person
from dsh_lark.core.platform import Platform
from dsh_lark.core.text import Text, UserError
from dsh_lark.run import texts
from dsh_lark.run.broker import Broker
from dsh_lark.run.delivery import Delivery
from dsh_lark.run.grants import offers
from dsh_lark.run.guard import Rights, judge, needs_admin
from dsh_lark.run.run import Journal, Run
from dsh_lark.run.updater import CardUpdater
from dsh_lark.system.logs import contained, explain

T = TypeVar("T")
_STOP_SECONDS = 30


@dataclass(frozen=True, slots=True)
class HostTool:
    """A tool of ours that the agent can call."""

    level: AccessLevel
    call: Callable[["Conversation", Json], Awaitable[str]]


@dataclass(frozen=True, slots=True)
class Runtime:
    platform: Platform
    adapter: Adapter
    broker: Broker
    tools: Mapping[str, HostTool] = field(default_factory=dict)


class Conversation:
    """Implements `Host`. When the agent starts a turn by itself, `on_unprompted` must set `run` before it returns."""

    def __init__(self, runtime: Runtime, on_unprompted: Callable[[], None]) -> None:
        self.runtime = runtime
        self.session: Session | None = None
        self.run: Run | None = None
        """The run in progress, or else the last one."""
        self.relayed = ""
        self._on_unprompted = on_unprompted
        self._rights: dict[str, Rights] = {}
        self._owner = ""
        self.directory = Path()
        self._prompted: Run | None = None
        self._briefed = ("", "")
        self._left_working = False
        self._approved: list[ev.ToolUse] = []
        self._waits: set[anyio.CancelScope] = set()

    @property
    def current(self) -> Run:
        """`run`, for the time after the first one has begun."""
        assert self.run
        return self.run

    @property
    def rights(self) -> Rights:
        return self._rights[self._owner]

    async def open(self, spec: SessionSpec) -> Session:
        """Keeps the open session if it is the one wanted."""
        if not (self.session and self.session.alive and self.session.id == spec.id and not spec.fork):
            await self.close()
            try:
                self.session = await self.runtime.adapter.open(spec, self)
            except SessionUnusable:
                raise
            except UserError:
                # The runtime may have died just then, and nothing has run yet.
                self.session = await self.runtime.adapter.open(spec, self)
            self.directory = spec.cwd
        return self.session

    async def close(self) -> None:
        session, self.session, self._left_working = self.session, None, False
        if session:
            with contained("session_not_closed"), anyio.move_on_after(_STOP_SECONDS, shield=True):
                await session.close()

    async def entitle(self, rights: Rights, options: Options) -> Options:
        """Makes these the rights of what follows, and returns the options that go with them."""
        adapter = self.runtime.adapter
        gated = Capability.GATE in adapter.capabilities
        if rights.person.level < AccessLevel.USER and not gated:
            raise UserError(texts.CANNOT_ENFORCE_MEMBER)
        sandbox = await adapter.sandbox()
        # Without a gate, only a dsh that has no sandbox at all asks about each command.
        if rights.person.level < AccessLevel.ADMIN and not gated and sandbox in ("writes", "unknown"):
            raise UserError(texts.CANNOT_CONFINE)
        if rights.tools is not None:
            adapter.require(Capability.GATE)
        if rights.permission == "read-only":
            adapter.require(Capability.PERMISSIONS)
        elif Capability.PERMISSIONS not in adapter.capabilities:
            rights = replace(rights, permission="workspace-write")
        rights = await self._beside_background(rights)
        self._owner = rights.person.id
        self._rights[self._owner] = rights
        self._approved.clear()
        assert self.session
        await self.session.confine(rights.applied)
        # With no sandbox dsh refuses every command, so the gate asks about each one in its place.
        permission = "full" if gated and sandbox == "none" else rights.permission
        return replace(options, permission=permission, tools=rights.tools, owner=self._owner)

    async def _beside_background(self, rights: Rights) -> Rights:
        """Background work that ends wakes the agent on the latest rights, which must not be more than its owner's."""
        limited = rights
        if self.session and self._rights.keys() - {rights.person.id}:
            for owner in await self.session.background_owners() & self._rights.keys() - {rights.person.id}:
                limited = limited.within(self._rights[owner])
        if limited != rights and self.run:
            self.run.tell(texts.LIMITED_BY_BACKGROUND)
        return limited

    async def prompt(self, prompt: Prompt, options: Options) -> None:
        assert self.session
        self._prompted = self.run
        briefed, self._briefed = self._briefed, (self.session.id, self.rights.briefing)
        if Capability.CONFINEMENT not in self.runtime.adapter.capabilities and briefed != self._briefed:
            prompt = replace(prompt, text=f"{prompt.text}\n\n{self.rights.briefing}".strip())
        await self.session.prompt(prompt, options)

    @asynccontextmanager
    async def shown(self, run: Run, journal: Journal) -> AsyncIterator[None]:
        """The card follows the run, which must end within the block. Leaving delivers it, or raises `PlatformError`."""
        updater = CardUpdater(run, self.runtime.platform, journal)
        async with anyio.create_task_group() as updating:
            updating.start_soon(updater.follow)
            yield
            if self.session and (run.state.step_count or self._left_working):
                with contained("background_work_unknown"):
                    self._left_working = bool(await self.session.background_owners())
        await Delivery(self.runtime.platform, run, journal, updater.card).deliver()

    async def drive(self, run: Run, start: Callable[[], Awaitable[None]]) -> None:
        """Calls `start`, and returns once the run has ended and the agent has stopped. A failure ends the run."""
        async with anyio.create_task_group() as starting:
            starting.start_soon(_start, run, start)
            await run.watch()
            if run.must_halt:
                starting.cancel_scope.cancel()
        for wait in self._waits if self.run is run else ():
            wait.cancel()
        if run.must_halt:
            await self.halt()
            run.must_halt = False
        self.runtime.broker.grants.end_task(run.key)

    async def halt(self) -> None:
        """Stops the agent, its subagents and its jobs."""
        self._left_working = False
        if self.session and self.session.alive:
            with contained("stop_failed"), anyio.fail_after(_STOP_SECONDS):
                await self.session.stop()

    def emit(self, event: ev.AgentEvent) -> None:
        # Background work that dies with the runtime gets a card too, as its end would have.
        is_lost = isinstance(event, ev.Ended) and event.outcome == "interrupted" and self._left_working
        is_over = not self.run or (self.run.state.end and not self.run.must_halt)
        if is_over and (is_lost or isinstance(event, ev.TurnStarted)):
            self._on_unprompted()
            self._prompted = self.run
        # A runtime that dies ends only the runs that it had been given.
        if self.run and (not isinstance(event, ev.Ended) or self.run is self._prompted or self.run.state.turn_started):
            self.run.apply(event)

    def answered_elsewhere(self, key: str, outcome: bool | Sequence[Answer]) -> None:
        if self.run:
            self.runtime.broker.settle_elsewhere(self.current.to.scope, key, outcome)

    async def gate(self, call: ev.ToolUse, origin: Origin) -> Ruling:
        for preparation in self.run.tools_wait_for if self.run else ():
            await preparation.wait()
        rights = self._rights[origin.owner or self._owner]
        if not origin.is_subagent:
            self.directory = origin.directory
        verdict = judge(call, origin, rights, await self.runtime.adapter.sandbox(), self.runtime.tools)
        if not isinstance(verdict, Text):
            if self.run and not verdict:
                await self.run.announce(call, "running")
            return Ruling(verdict or "")
        asking = self._ask_approval(rights.person, call, origin.directory, verdict)
        # A subagent may outlast the turn that started it.
        if not await (asking if origin.is_subagent else self._wait_for(asking)):
            return Ruling("The user did not allow this.")
        self._approved.append(call)
        return Ruling(approved=verdict is texts.HIDDEN_PATH)

    async def approve(self, call: ev.ToolUse, reason: Text) -> bool:
        if call in self._approved:
            self._approved.remove(call)
            return True  # The gate's card showed that the call leaves the sandbox.
        # A browser's turn may already be asking while its session is being opened.
        person = self.rights.person if self._rights else self.current.asker
        return bool(await self._wait_for(self._ask_approval(person, call, self.directory, reason)))

    async def _ask_approval(self, person: Person, call: ev.ToolUse, directory: Path, reason: Text) -> bool:
        sandbox, run = await self.runtime.adapter.sandbox(), self.current
        is_members_task = sandbox == "full" and reason is texts.MEMBER_SHELL and not run.state.end
        grants = offers(run.to.scope, person, call, directory, run.key if is_members_task else "")
        await run.announce(call, "asking")
        allowed = await self.runtime.broker.approve(run.to, person, call, reason, grants, needs_admin(person, sandbox))
        await self.current.announce(call, "running" if allowed else "refused")
        return allowed

    async def ask(self, questions: Sequence[Question]) -> Sequence[Answer] | None:
        return await self._wait_for(self.runtime.broker.ask(self.current.to, self.current.asker, questions))

    async def call_tool(self, name: str, arguments: Json) -> str:
        if self.rights.person.level < (tool := self.runtime.tools[name]).level:
            raise UserError(texts.TOOL_NOT_ALLOWED(name=name))
        return await tool.call(self, arguments)

    async def _wait_for(self, person: Awaitable[T]) -> T | None:
        """None if the run ends first."""
        run = self.current
        run.apply(ev.Waiting(+1))
        with anyio.CancelScope() as wait:
            self._waits.add(wait)
            try:
                return await person
            finally:
                self._waits.discard(wait)
                run.apply(ev.Waiting(-1))
        return None


async def _start(run: Run, start: Callable[[], Awaitable[None]]) -> None:
    try:
        await start()
    except Exception as error:
        reason = explain(error, "run_not_started")
        if run.state.turn_started:
            run.cut("failed", reason)
        else:
            run.apply(ev.Ended("failed", reason))
