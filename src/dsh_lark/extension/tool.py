"""A tool that the agent can call. It runs outside the sandbox, so it trusts none of its arguments."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from dsh_lark.core.agent import Answer, Question, ToolSpec
from dsh_lark.core.chat import AccessLevel, Json
from dsh_lark.core.events import ToolUse
from dsh_lark.core.text import Text, UserError
from dsh_lark.extension import texts
from dsh_lark.run.guard import Rights
from dsh_lark.run.run import Run


class Arguments(BaseModel):
    """A subclass's docstring and fields are what the model is told about the tool."""

    model_config = ConfigDict(defer_build=True)


A = TypeVar("A", bound=Arguments)


class Caller(Protocol):
    """The conversation whose agent makes the call."""

    directory: Path

    @property
    def current(self) -> Run: ...

    @property
    def rights(self) -> Rights: ...

    async def approve(self, call: ToolUse, reason: Text) -> bool: ...

    async def ask(self, questions: Sequence[Question]) -> Sequence[Answer] | None: ...


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    level: AccessLevel
    """Of the person whose turn calls it."""
    handler: Callable[[Caller, A], Awaitable[str]]
    arguments: type[A]

    @property
    def spec(self) -> ToolSpec:
        schema = self.arguments.model_json_schema()
        for described in schema["properties"].values():
            described.pop("title", None)
        parameters = {"type": "object", "properties": schema["properties"], "required": schema.get("required", [])}
        return ToolSpec(self.name, schema["description"], parameters)

    async def call(self, caller: Caller, raw: Json) -> str:
        try:
            arguments = self.arguments.model_validate({name: value for name, value in raw.items() if value is not None})
        except ValidationError as error:
            detail = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
            raise UserError(texts.BAD_ARGUMENTS(detail=detail)) from None
        return await self.handler(caller, arguments)
