"""Tests an adapter with a real turn, since only a real boot shows whether dsh works."""

from collections.abc import Sequence

import anyio

from dsh_lark.core import events as ev
from dsh_lark.core.agent import Adapter, Answer, Capability, Options, Origin, Prompt, Question, Ruling, SessionSpec
from dsh_lark.core.chat import Json
from dsh_lark.core.text import Text, UserError
from dsh_lark.dsh import errors
from dsh_lark.dsh.launch import Launch
from dsh_lark.guardian import texts
from dsh_lark.system.files import private_dir

_SECONDS = 90
_REFUSAL = "No tool may be used in this check."


class Trial:
    """A test turn, and its `Host`, which allows nothing."""

    relayed = ""

    def __init__(self) -> None:
        self._started = False
        self._failure: Text | None = texts.NO_REPLY(seconds=_SECONDS)
        self._over = anyio.Event()

    async def run(self, adapter: Adapter, launch: Launch) -> Text | None:
        """Runs the turn. Raises `UserError` if the agent does not boot; otherwise returns any model failure."""
        tools = () if Capability.GATE in adapter.capabilities else None
        with anyio.move_on_after(_SECONDS):
            session = await adapter.open(SessionSpec(private_dir(launch.scratch)), self)
            await session.prompt(Prompt("Reply with the word OK."), Options(permission="read-only", tools=tools))
            await self._over.wait()
            await session.stop()
            await session.close()
        if self._failure and not self._started:
            raise UserError(self._failure)
        return self._failure

    def emit(self, event: ev.AgentEvent) -> None:
        self._started |= isinstance(event, ev.TurnStarted)
        if isinstance(event, ev.Ended | ev.Retry) and not self._over.is_set():
            self._over.set()
            if isinstance(event, ev.Retry):
                self._failure = errors.failure(event.code, event.code)
            else:
                self._failure = None if event.outcome == "done" else event.reason or self._failure

    def answered_elsewhere(self, key: str, outcome: bool | Sequence[Answer]) -> None:
        pass

    async def gate(self, call: ev.ToolUse, origin: Origin) -> Ruling:
        return Ruling(_REFUSAL)

    async def approve(self, call: ev.ToolUse, reason: Text) -> bool:
        return False

    async def ask(self, questions: Sequence[Question]) -> Sequence[Answer] | None:
        return None

    async def call_tool(self, name: str, arguments: Json) -> str:
        return _REFUSAL
