"""One connection to a dsh web server: calls over HTTP, and streams over one socket."""

import json
import math
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import httpx
from anyio.streams.memory import MemoryObjectSendStream
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from dsh_lark.agents.supervisor import BOOT_SECONDS
from dsh_lark.agents.web.login import Login, unreachable
from dsh_lark.core.chat import Json
from dsh_lark.core.text import UserError
from dsh_lark.dsh import errors, texts

_LARGEST_FRAME = 256 * 2**20


class Link:
    def __init__(self, base: str, http: httpx.AsyncClient, socket: ClientConnection) -> None:
        self.is_open = True
        self.client_id = ""
        self._base, self._http, self._socket = base, http, socket
        self._streams: dict[str, MemoryObjectSendStream[Json]] = {}

    @classmethod
    @asynccontextmanager
    async def open(cls, login: Login) -> AsyncIterator["Link"]:
        headers = {"Cookie": login.cookie}
        # A command such as `/compact` answers only when it is done; the run's own limit covers that.
        timeout = httpx.Timeout(BOOT_SECONDS, read=None)
        async with AsyncExitStack() as stack:
            http = await stack.enter_async_context(httpx.AsyncClient(headers=headers, trust_env=False, timeout=timeout))
            url = f"ws{login.base.removeprefix('http')}/api/remote.mux"
            try:
                socket = await connect(url, additional_headers=headers, proxy=None, max_size=_LARGEST_FRAME)
            except (OSError, WebSocketException) as error:
                if isinstance(error, InvalidStatus) and error.response.status_code == httpx.codes.UNAUTHORIZED:
                    raise UserError(texts.WEB_LOGIN(url=login.base)) from error
                raise unreachable(login.base, error) from error
            stack.callback(socket.transport.abort)
            yield cls(login.base, http, socket)

    async def read(self) -> None:
        """Passes frames to their streams until the socket closes, which ends every stream."""
        try:
            with suppress(ConnectionClosed):
                async for frame in self._socket:
                    message = json.loads(frame)
                    if stream := self._streams.get(message.get("streamId")):
                        stream.send_nowait(message)
        finally:
            self.is_open = False
            for stream in self._streams.values():
                stream.close()

    async def call(self, method: str, **args: object) -> Any:
        body = {"type": "client-request", "rpcId": uuid.uuid4().hex, "method": method, "payload": {"args": args}}
        url, headers = f"{self._base}/api/{method}", {"content-type": "application/json"}
        try:
            response = await self._http.post(url, content=json.dumps(body), headers=headers)
            result = response.raise_for_status().json()["result"]
        except httpx.HTTPError as error:
            raise unreachable(self._base, error) from error
        if not result["ok"]:
            raise _failure(result["error"])
        return result.get("value")

    @asynccontextmanager
    async def stream(self, endpoint: str, **args: object) -> AsyncIterator[AsyncIterator[Json]]:
        async def items() -> AsyncIterator[Json]:
            async for message in received:
                if message["type"] == "error":
                    raise _failure(message["error"])
                if message["type"] != "item":
                    return
                yield message["value"]

        name = uuid.uuid4().hex
        sent, received = anyio.create_memory_object_stream[Json](math.inf)
        with sent, received:
            self._streams[name] = sent
            try:
                if not await self._send(type="open", streamId=name, endpoint=endpoint, payload={"args": args}):
                    sent.close()
                yield items()
            finally:
                del self._streams[name]
                with anyio.move_on_after(1, shield=True):
                    await self._send(type="cancel", streamId=name)

    async def _send(self, **message: object) -> bool:
        with suppress(ConnectionClosed):
            await self._socket.send(json.dumps(message))
            return self.is_open
        return False


def _failure(error: Json) -> UserError:
    if error["code"] == "session/model-unavailable":
        return UserError(texts.NO_SUCH_MODEL(name=error["details"]["model"]))
    return errors.session_error(error["message"])
