"""Keeps one ACP agent running for all chats: dsh, or the command in `DSH_LARK_ACP_COMMAND`."""

import os
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from dsh_lark.agents.acp.updates import model_of, option, values
from dsh_lark.agents.supervisor import BOOT_SECONDS, RuntimeSupervisor, report_exit
from dsh_lark.config.settings import Settings
from dsh_lark.core.agent import Adapter, Capability, Host, Model, Session, SessionSpec, ToolSpec
from dsh_lark.core.text import UserError
from dsh_lark.dsh import texts
from dsh_lark.dsh.launch import Launch
from dsh_lark.system.logs import log
from dsh_lark.system.processes import Child, Command, spawn

if TYPE_CHECKING:
    from dsh_lark.agents.acp.agent import Agent

_TUNING = {"insert": [{"id": "dsh-lark-acp", "name": Path(__file__).with_name("tuning.mjs").as_uri()}]}


def create(settings: Settings, launch: Launch, tools: Sequence[ToolSpec]) -> Adapter:
    try:
        words = shlex.split(settings.acp_command, posix=os.name != "nt")
    except ValueError as error:
        raise UserError(texts.BAD_ACP_COMMAND(detail=error)) from None
    return AcpAdapter(launch, tools, [word.strip('"') if os.name == "nt" else word for word in words])


class AcpAdapter(Adapter):
    capabilities = frozenset({Capability.APPROVALS, Capability.IMAGES, Capability.MODELS})

    def __init__(self, launch: Launch, tools: Sequence[ToolSpec], program: Sequence[str]) -> None:
        self._launch, self._tools, self._program = launch, tools, program
        self._supervisor: RuntimeSupervisor[Agent] = RuntimeSupervisor()
        if not program:
            self.capabilities |= {Capability.CONFINEMENT}

    async def serve(self) -> None:
        await self._supervisor.serve(self._run)

    async def open(self, spec: SessionSpec, host: Host) -> Session:
        return await (await self._supervisor.ready()).open(spec, host)

    async def models(self) -> Sequence[Model]:
        agent = await self._supervisor.ready()
        defaults = await agent.defaults()
        efforts = tuple(filter(None, values(option(defaults, "thought_level"))))
        offered = map(model_of, values(option(defaults, "model")) or ["default"])
        return [Model(model.provider, model.id, agent.takes_images, efforts) for model in offered]

    def _command(self) -> Command:
        launch = self._launch
        if not self._program:
            return launch.command(launch.profile or "acp", [*launch.model_rows("acp"), _TUNING])
        name, *arguments = self._program
        found = shutil.which(Path(name).expanduser())  # On Windows it may be a `.cmd` file.
        program = str(Path(found).absolute()) if found else name
        return Command([program, *arguments], launch.env, launch.scratch, launch.owner, launch.grace)

    async def _run(self) -> None:
        async with spawn(await anyio.to_thread.run_sync(self._command)) as child, anyio.create_task_group() as tasks:
            module = await anyio.to_thread.run_sync(import_module, "dsh_lark.agents.acp.agent")
            agent: Agent = module.Agent(child, self._launch, self._tools, tasks)
            tasks.start_soon(self._handshake, agent, child)
            await agent.listen()
            failure = await report_exit(child)
            if self._supervisor.link is not agent:
                raise failure
            tasks.cancel_scope.cancel()

    async def _handshake(self, agent: "Agent", child: Child) -> None:
        try:
            with anyio.fail_after(BOOT_SECONDS):
                await agent.initialize()
        except TimeoutError:
            raise UserError(texts.NO_RESPONSE) from None
        except UserError:
            if agent.is_open:  # Otherwise its last words say more.
                raise
        else:
            self._supervisor.up(agent)
            log.info("dsh_ready", pid=child.process.pid)
            if not self._program:  # Another agent need not answer while it works.
                await agent.watch()
                with suppress(ProcessLookupError):
                    child.process.kill()
