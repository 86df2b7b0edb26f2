"""Holds the connection in the daemon's place, and answers everyone who is allowed an answer."""

import time
from collections.abc import Callable
from functools import partial

import anyio
from aiolimiter import AsyncLimiter
from anyio.abc import TaskGroup

from dsh_lark.cards import kit
from dsh_lark.core.chat import Address, Card, Click, Json, Message, Person, Recall, Role, Scope
from dsh_lark.core.text import Text, UserError, clip, fold, split_command
from dsh_lark.guardian import messages
from dsh_lark.guardian.machine import Cause
from dsh_lark.guardian.safe import SafeMode
from dsh_lark.guardian.supplies import Outage, Supplies
from dsh_lark.host.answered import Answered
from dsh_lark.host.locks import connection_lock
from dsh_lark.host.logs import contained, explain
from dsh_lark.host.plugins import describe_plugins
from dsh_lark.host.presence import Presence, Wish
from dsh_lark.host.processes import reap
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection
from dsh_lark.run import broker

Reply = Text | Card | None
_RETRY_SECONDS = 10
_FAREWELL_SECONDS = 4
_MESSAGES_PER_MINUTE = 60
_LOG_LINES = 12


class Takeover:
    """It keeps trying until it is closed. `invited` is where somebody asked the daemon for safe mode."""

    def __init__(self, supplies: Supplies, cause: Cause, outage: Outage, invited: Json | None) -> None:
        self._supplies, self._cause, self._outage, self._invited = supplies, cause, outage, invited
        # Read now, since the next attempt to launch overwrites what the crash printed.
        lines = Presence(supplies.settings.state_dir).last_lines("daemon", _LOG_LINES)
        self._log_end = "\n".join(clip(line, 400) for line in lines) or "-"
        self._desk: Desk | None = None
        self._scope, self._closed = anyio.CancelScope(), anyio.Event()

    @property
    def wish(self) -> Wish:
        return "safe" if self._invited else self._desk.wish if self._desk else ""

    async def serve(self) -> None:
        with self._scope:
            while True:
                with contained("takeover_failed"):
                    await self._hold()
                self._invited = self._desk = None
                await anyio.sleep(_RETRY_SECONDS)
        self._closed.set()

    async def close(self) -> None:
        """Returns once the connection is free."""
        if self._desk:
            with anyio.move_on_after(_FAREWELL_SECONDS):
                await self._desk.finish()
        self._scope.cancel()
        await self._closed.wait()

    async def _hold(self) -> None:
        settings = self._supplies.settings
        lark = Lark(settings, await anyio.to_thread.run_sync(self._supplies.secret, abandon_on_cancel=True))
        with connection_lock(settings.lock_file):
            await reap(str(settings.state_dir))  # The dead daemon's agents would work on with nobody watching.
            async with lark.api.http, anyio.create_task_group() as tasks:
                desk = self._desk = Desk(self._supplies, lark, self._cause, self._log_end, tasks)
                await Connection(lark, settings).serve(desk, partial(self._connected, desk, lark))

    async def _connected(self, desk: "Desk", lark: Lark) -> None:
        if to := self._invited:
            self._invited = None
            desk.enter_safe_mode(Address(Scope.parse(to["scope"]), to["reply_to"], to["in_thread"]))
        elif self._cause and not self._outage.told:
            self._outage.told = True
            for person in self._supplies.access.operators:
                with contained("admin_not_told"):
                    await lark.send_card(Address(Scope(person)), desk.report(with_log=True))


class Desk:
    """Implements `Receiver`."""

    def __init__(self, supplies: Supplies, lark: Lark, cause: Cause, log_end: str, tasks: TaskGroup) -> None:
        self._supplies, self._lark, self._cause, self._tasks = supplies, lark, cause, tasks
        self._settings, self._log_end = supplies.settings, log_end
        self._answered = Answered(self._settings.state_dir)
        self._safe: SafeMode | None = None
        self._leaving = False
        self._rates: dict[str, AsyncLimiter] = {}
        self._sending: set[anyio.Event] = set()

    @property
    def wish(self) -> Wish:
        return "start" if self._leaving else "safe" if self._safe and not self._safe.has_failed else ""

    async def message(self, message: Message) -> None:
        person = self._supplies.access.person(message.sender, message.chat_id)
        if not message.addresses_bot or person.role is Role.STRANGER or message.id in self._answered.ids:
            return
        rate = self._rates.setdefault(person.id, AsyncLimiter(_MESSAGES_PER_MINUTE))
        if not rate.has_capacity():
            return  # Unanswered, it is left for the daemon to fetch.
        await rate.acquire()
        self._answered.ids.append(message.id)
        with contained("answered_not_saved"):
            await anyio.to_thread.run_sync(self._answered.save)
        if reply := _attempt(partial(self._read, message, person)):
            self._sending.add(sent := anyio.Event())
            self._tasks.start_soon(self._reply, message, reply, sent)

    async def recall(self, recall: Recall) -> None:
        if self._safe:
            self._safe.recall(recall.message_id)

    async def click(self, click: Click) -> Reply:
        person = self._supplies.access.person(click.sender, click.chat_id)
        if person.role is Role.STRANGER:
            return None
        # The report went to a person, whose chat's id we did not know.
        if click.scope.chat_id not in (click.chat_id, click.sender):
            return messages.FORWARDED_CARD
        return _attempt(partial(self._command, click.line, person, click.address, click))

    async def finish(self) -> None:
        self._leaving = True
        if self._safe:
            await self._safe.finish()
        for sent in list(self._sending):
            await sent.wait()

    def enter_safe_mode(self, to: Address) -> None:
        self._safe = SafeMode(self._supplies, self._lark, self._tasks)
        self._tasks.start_soon(self._safe.serve, to)

    def report(self, *, with_log: bool) -> Card:
        body = [kit.markdown(messages.CAUSES[self._cause])]
        if with_log:
            body.append(kit.panel(messages.LOG_END, kit.code_block(self._log_end), expanded=True))
        leave = kit.button(messages.RELAUNCH, "/safemode exit")
        if self.wish == "safe" and self._safe:
            return kit.card(kit.markdown(self._safe.status), *body, leave, title=messages.SAFE_TITLE, colour="orange")
        controls = kit.row(kit.button(messages.ENTER, "/safemode", "primary"), leave)
        return kit.card(*body, kit.markdown(messages.WHAT_NEXT), controls, title=messages.DOWN_TITLE, colour="red")

    def _read(self, message: Message, person: Person) -> Reply:
        if 0 < self._settings.event_freshness_ms / 1000 < time.time() - message.created_at:
            return messages.TOO_OLD
        if split_command(message.text):
            return self._command(message.text, person, message.address())
        self._require_operator(person)
        if not self._safe or self.wish != "safe":
            return messages.NOT_RUN_OPERATOR
        return self._safe.submit(message, person)

    def _command(self, line: str, person: Person, to: Address, click: Click | None = None) -> Reply:
        self._require_operator(person)
        name, rest = split_command(line) or ("", "")
        safe = self._safe if self.wish == "safe" else None
        if name == broker.COMMAND and safe:
            return safe.broker.settle(to.scope, person, rest, click.form if click else {})
        if name in ("stop", "停止"):
            return safe.stop(to.scope, person, rest) if safe else messages.NOTHING_RUNNING
        match fold(rest) if name == "safemode" else {"status": name, "help": name, "帮助": "help"}.get(name):
            case None:
                return messages.UNAVAILABLE
            case "" if not safe:
                self.enter_safe_mode(to)
                return None
            case "" | "status":
                return self.report(with_log=not to.scope.is_group)
            case "plugins":
                return kit.card(kit.markdown(describe_plugins(self._settings.dsh_dir)), title=messages.PLUGINS_TITLE)
            case "stop":
                return self._command("/stop", person, to)
            case "exit":
                self._leaving = True
                return messages.RELAUNCHING
        return messages.HELP

    def _require_operator(self, person: Person) -> None:
        if person.id not in self._supplies.access.operators:
            raise UserError(messages.NOT_RUN)

    async def _reply(self, message: Message, reply: Text | Card, sent: anyio.Event) -> None:
        lark, to, key = self._lark, message.address(), f"{message.id}:guardian"
        with contained("reply_not_sent"):
            await (lark.say(to, reply, key=key) if isinstance(reply, Text) else lark.send_card(to, reply, key=key))
        sent.set()
        self._sending.discard(sent)


async def announce_return(supplies: Supplies) -> None:
    with contained("admin_not_told"):
        lark = Lark(supplies.settings, await anyio.to_thread.run_sync(supplies.secret, abandon_on_cancel=True))
        async with lark.api.http:
            for person in supplies.access.operators:
                with contained("admin_not_told"):
                    await lark.say(Address(Scope(person)), messages.BACK)


def _attempt(work: Callable[[], Reply]) -> Reply:
    try:
        return work()
    except Exception as error:
        return explain(error, "request_refused")
