"""Runs dsh once for each turn. Of our plugins it needs only the confinement, so it works where the others cannot."""

import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from dsh_lark.agents.headless.output import Output
from dsh_lark.agents.supervisor import report_exit, until_frozen
from dsh_lark.config.settings import Settings
from dsh_lark.core import events as ev
from dsh_lark.core.agent import Adapter, Capability, Host, Options, Prompt, Session, SessionSpec, ToolSpec
from dsh_lark.core.chat import Json
from dsh_lark.dsh import errors, texts, translate
from dsh_lark.dsh.launch import Launch
from dsh_lark.system.files import private_dir, write_private
from dsh_lark.system.logs import contained
from dsh_lark.system.processes import Child, spawn

_SIGNS = {"insert": [{"id": "dsh-lark-signs", "name": Path(__file__).with_name("signs.mjs").as_uri()}]}


def create(_settings: Settings, launch: Launch, _tools: Sequence[ToolSpec]) -> Adapter:
    return HeadlessAdapter(launch)


class HeadlessAdapter(Adapter):
    capabilities = frozenset({Capability.PERMISSIONS, Capability.PERSONA, Capability.CONFINEMENT})

    def __init__(self, launch: Launch) -> None:
        self._launch = launch

    async def serve(self) -> None:
        await anyio.sleep_forever()

    async def open(self, spec: SessionSpec, host: Host) -> Session:
        session = HeadlessSession(self._launch, spec, host)
        if spec.id:
            await anyio.to_thread.run_sync(session.find)
        return session


class HeadlessSession(Session):
    """A session with an id of its own. dsh assigns its id only during the first turn, and a file holds that."""

    def __init__(self, launch: Launch, spec: SessionSpec, host: Host) -> None:
        self.id = spec.id or f"headless-{uuid.uuid4()}"
        self._launch, self._cwd, self._host = launch, spec.cwd, host
        self._pointer = launch.home / "headless-sessions" / self.id
        self._corrupt_mark = self._pointer.with_name(f"{self.id}.corrupt")
        self._dsh_id = ""
        self._turn = anyio.CancelScope()
        self._running = anyio.Lock()
        self._pulse: anyio.Event | None = None
        """Set by the next pulse. None until the turn's first."""

    def find(self) -> None:
        """Loads dsh's id. Another adapter's session counts as missing: its permission would override each turn's."""
        with suppress(FileNotFoundError):
            self._dsh_id = self._pointer.read_text()
        if not (self._dsh_id and self._launch.session_folders(self._dsh_id)):
            raise errors.unusable("missing")
        if self._corrupt_mark.exists():
            raise errors.unusable("corrupt", self._dsh_id)

    async def prompt(self, prompt: Prompt, options: Options) -> None:
        async with self._running:
            # Turns in other chats run at the same time, each with its own overlay.
            with anyio.CancelScope() as self._turn, TemporaryDirectory(dir=private_dir(self._launch.scratch)) as folder:
                launch = replace(self._launch, scratch=Path(folder))
                arguments = ["--json", *(["--session-id", self._dsh_id] if self._dsh_id else []), "-"]
                profile, overlay = launch.profile or "headless", self._overlay(options)
                build = partial(launch.command, profile, overlay, arguments, session=self.id)
                command = await anyio.to_thread.run_sync(build)
                async with spawn(command) as child:
                    ending = await self._follow(child, prompt.text)
                self._host.emit(ending)

    async def stop(self) -> None:
        self._turn.cancel()
        async with self._running:
            pass

    async def close(self) -> None:
        self.alive = False
        await self.stop()

    def _overlay(self, options: Options) -> list[Json]:
        cwd, mode = str(self._cwd), translate.PERMISSIONS[options.permission]
        return [
            *self._launch.model_rows(route=options.route),
            {"id": "credentials", "disabled": False},
            _SIGNS,
            # Started in the workspace, dsh would read the `.env` there.
            {"id": "fs-sandbox", "config": {"cwd": cwd}},
            {"id": "sandbox-policy", "config": {"mode": mode, "workspaceRoot": cwd}},
            # This one would store the first turn's permission in the session, for good.
            {"id": "permission", "disabled": True},
            # dsh takes a pair of braces for a variable.
            {"id": "system-prompt", "config": {"personaSuffix": options.persona.replace("{{", "{\u200b{\u200b")}},
        ]

    async def _follow(self, child: Child, text: str) -> ev.Ended:
        """Runs the turn and returns its ending. The exit code is ignored: a terminated dsh also exits with 0."""
        output = Output()
        with suppress(anyio.BrokenResourceError, OSError):
            await child.stdin.send(text.encode(errors="replace"))
            await child.stdin.aclose()
        self._pulse = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._watch, child, output)
            async for raw in child.lines():
                with contained("bad_line_from_dsh"):
                    await self._read(json.loads(raw), output)
            tasks.cancel_scope.cancel()
        if output.log_is_corrupt:  # Only a turn reads the log, and only opening a session can replace it.
            await anyio.to_thread.run_sync(write_private, self._corrupt_mark, "")
        if not (output.ending and output.started):
            self.alive = False  # Opening it again finds out whether its log is still there.
        if output.ending:
            return output.ending
        failure = await report_exit(child)
        if not output.started:
            raise failure
        return ev.Ended("interrupted", texts.RUNTIME_DIED)

    async def _read(self, line: Json, output: Output) -> None:
        if line["type"] == "pulse":
            if self._pulse:
                self._pulse.set()
            self._pulse = anyio.Event()
        elif line["type"] == "session" and not self._dsh_id:
            self._dsh_id = line["sessionId"]
            await anyio.to_thread.run_sync(write_private, self._pointer, self._dsh_id)
        for event in output.read(line):
            self._host.emit(event)

    async def _watch(self, child: Child, output: Output) -> None:
        async def next_pulse() -> None:
            if self._pulse:
                await self._pulse.wait()

        await until_frozen(next_pulse)
        output.ending = output.ending or ev.Ended("interrupted", texts.RUNTIME_FROZE)
        with suppress(ProcessLookupError):
            child.process.kill()
