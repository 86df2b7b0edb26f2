"""JSON-RPC with the companion plugin, one message a line."""

import itertools
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import TaskGroup

from dsh_lark.agents.supervisor import until_frozen
from dsh_lark.core.chat import Json
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import UserError
from dsh_lark.dsh import errors, texts
from dsh_lark.system.logs import contained, explain
from dsh_lark.system.processes import Child


class Refused(UserError):
    """The plugin answered with an error."""

    def __init__(self, detail: str) -> None:
        super().__init__(errors.request_failure(detail))
        self.detail = detail


class Peer:
    def __init__(
        self, child: Child, notified: Callable[[str, Json], None], asked: Callable[[str, Json], Awaitable[Json]]
    ) -> None:
        self.is_open = True
        self.ending = texts.RUNTIME_DIED
        """What to say once it is no longer open."""
        self._child, self._notified, self._asked = child, notified, asked
        self._ids = itertools.count(1)
        self._replies: dict[int, Json | None] = {}
        self._replied = Signal()
        self._answering: dict[str, anyio.CancelScope] = {}
        self._writing = anyio.Lock(fast_acquire=True)

    async def request(self, method: str, **params: Any) -> Json:
        number = next(self._ids)
        self._replies[number] = None
        try:
            await self._write({"id": number, "method": method, "params": params})
            await self._replied.until(lambda: self._replies[number] or not self.is_open)
        finally:
            reply = self._replies.pop(number)
        if reply is None:
            raise UserError(self.ending)
        if "error" in reply:
            raise Refused(reply["error"]["message"])
        result: Json = reply["result"]
        return result

    async def watch(self, is_in_use: Callable[[], object]) -> None:
        """Kills a dsh that has frozen, so that it is restarted. One that nobody uses is left to sleep."""

        async def ping() -> None:
            if self._replies or is_in_use():
                await self.request("ping")

        await until_frozen(ping)
        self.ending = texts.RUNTIME_FROZE
        with suppress(ProcessLookupError):
            self._child.process.kill()

    async def read(self) -> None:
        """Handles messages until the process closes its output."""
        async with anyio.create_task_group() as answers:
            try:
                async for line in self._child.lines():
                    with contained("bad_line_from_dsh"):
                        self._route(json.loads(line), answers)
            finally:
                self.is_open = False
                self._replied.notify()
                answers.cancel_scope.cancel()

    def _route(self, message: Json, answers: TaskGroup) -> None:
        method, params = message.get("method"), message.get("params", {})
        if method is None:
            if message["id"] in self._replies:
                self._replies[message["id"]] = message
                self._replied.notify()
        elif "id" in message:
            scope = self._answering[params["ticket"]] = anyio.CancelScope()
            answers.start_soon(self._answer, message, scope)
        elif method != "withdrawn":
            self._notified(method, params)
        elif params["ticket"] in self._answering:
            self._answering[params["ticket"]].cancel()

    async def _answer(self, request: Json, withdrawn: anyio.CancelScope) -> None:
        with withdrawn:
            try:
                reply: Json = {"result": await self._asked(request["method"], request["params"])}
            except Exception as error:
                reply = {"error": {"code": -32603, "message": explain(error, "host_call_failed").render("en")}}
            await self._write({"id": request["id"], **reply})
        del self._answering[request["params"]["ticket"]]

    async def _write(self, message: Json) -> None:
        # A write to a dead process needs no report of its own: `read` is about to end.
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):
            async with self._writing:
                await self._child.stdin.send(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
