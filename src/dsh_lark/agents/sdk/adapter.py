"""Keeps one dsh running for all chats."""

import shutil
import time
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import anyio

from dsh_lark.agents.sdk.rpc import Peer, Refused
from dsh_lark.agents.sdk.session import SdkSession
from dsh_lark.config.settings import Settings
from dsh_lark.core import events as ev
from dsh_lark.core.agent import Adapter, Capability, Host, Model, Session, SessionSpec, ToolSpec
from dsh_lark.core.chat import Json
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Text, UserError
from dsh_lark.dsh import messages, translate
from dsh_lark.dsh.launch import Launch
from dsh_lark.host.logs import contained, explain, log
from dsh_lark.host.processes import Child, spawn

_BOOT_SECONDS = 60
_COMPANION = "dsh-lark"
_OVERLAY: tuple[Json, ...] = (
    {"id": "sdk-jsonrpc-server", "disabled": True},
    {
        "insert": [
            {"id": "tool-ask-user", "name": "@deepseek-ai/dsh-tool-ask-user"},
            {"id": _COMPANION, "name": Path(__file__).with_name("companion.mjs").as_uri(), "inject": ["sdkAppStartup"]},
        ]
    },
)


def create(_settings: Settings, launch: Launch, tools: Sequence[ToolSpec]) -> Adapter:
    return SdkAdapter(launch, tools)


class SdkAdapter(Adapter):
    capabilities = frozenset(Capability) - {Capability.SHARED_SESSIONS}

    def __init__(self, launch: Launch, tools: Sequence[ToolSpec]) -> None:
        self._launch, self._tools = launch, tools
        self._peer: Peer | None = None
        self._broken: Text | None = None
        self._wanted = False
        self._changed = Signal()
        self._sessions: dict[str, SdkSession] = {}

    async def serve(self) -> None:
        failures = 0
        while True:
            began = time.monotonic()
            try:
                await self._run()
                failures = 0 if time.monotonic() - began > 10 else failures + 1
            except Exception as error:
                self._broken, self._wanted, failures = explain(error, "dsh_cannot_start"), False, failures + 1
                self._changed.notify()
            await self._changed.until(lambda: self._wanted, min(300, 0.1 * (3 ** min(failures, 8) - 1)))
            self._broken = None

    async def open(self, spec: SessionSpec, host: Host) -> Session:
        peer = await self.ready()
        session_id = spec.id if spec.id and not spec.fork else f"session-{uuid.uuid4()}"
        if (other := self._sessions.get(session_id)) and other.alive:
            raise translate.session_error("already owned by an active write handle")
        session = self._sessions[session_id] = SdkSession(session_id, peer, host, self._sessions)
        try:
            # Given up half-way, the session would stay open in dsh with nobody to close it.
            with anyio.CancelScope(shield=True):
                await peer.request("open", sessionId=session_id, cwd=str(spec.cwd), source=spec.id, mark=spec.fork_mark)
        except Refused as error:
            self._sessions.pop(session_id, None)
            raise translate.session_error(error.detail) if spec.id else error from error
        return session

    async def models(self) -> Sequence[Model]:
        listed = (await (await self.ready()).request("models"))["models"]
        return [Model(item["provider"], item["id"], item["images"], tuple(item["efforts"])) for item in listed]

    async def ready(self) -> Peer:
        """Somebody is waiting, so a broken dsh gets another try at once."""
        if not (self._peer and self._peer.is_open):
            self._broken, self._wanted = None, True
            self._changed.notify()
            await self._changed.until(lambda: (self._peer and self._peer.is_open) or self._broken)
        if self._peer and self._peer.is_open:
            return self._peer
        assert self._broken
        raise UserError(self._broken)

    async def _run(self) -> None:
        command = await anyio.to_thread.run_sync(self._launch.command, self._launch.profile or "sdk", _OVERLAY)
        async with spawn(command) as child, anyio.create_task_group() as tasks:
            peer = Peer(child, self._notified, self._asked)
            tasks.start_soon(self._handshake, child, peer)
            try:
                await peer.read()
            finally:
                booted, self._peer = self._peer is not None, None
                for session in self._sessions.values():
                    session.alive = False
                    session.host.emit(ev.Ended("interrupted", messages.RUNTIME_DIED))
                self._sessions.clear()
            with anyio.move_on_after(1):
                await child.process.wait()
            log.warning("dsh_exited", code=child.process.returncode, stderr=child.last_words)
        if not booted:
            raise UserError(
                messages.CANNOT_BOOT(detail=child.last_words[-600:] or f"exit code {child.process.returncode}")
            )

    async def _handshake(self, child: Child, peer: Peer) -> None:
        launch, warm_up = self._launch, f"warm-up-{uuid.uuid4()}"
        with contained("dsh_handshake_failed"), anyio.fail_after(_BOOT_SECONDS):
            reply = await peer.request(
                "initialize",
                tools=[asdict(tool) for tool in self._tools],
                route=asdict(launch.route),
                maxTokens=launch.max_tokens,
                cwd=str(launch.scratch),
                warmUp=warm_up,
            )
            self.sandboxed, self._peer, self._wanted = reply["sandboxed"], peer, False
            self._changed.notify()
            log.info("dsh_ready", pid=child.process.pid, sandboxed=self.sandboxed)
            await anyio.to_thread.run_sync(self._forget, warm_up)
        if not self._peer and child.process.returncode is None:
            child.process.kill()  # A dsh whose plugin did not load answers nothing, and ignores the end of its input.

    def _forget(self, session_id: str) -> None:
        for folder in self._launch.home.glob(f"sessions/*/{session_id}"):
            shutil.rmtree(folder, ignore_errors=True)

    def _notified(self, method: str, params: Json) -> None:
        if session := self._sessions.get(params["sessionId"]):
            session.notified(method, params)

    async def _asked(self, method: str, params: Json) -> Json:
        return await self._sessions[params["sessionId"]].asked(method, params)
