"""Notify, ask and send a file. These run outside the sandbox, so they trust none of their arguments."""

import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import anyio
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dsh_lark.bridge.services import Services
from dsh_lark.bridge.targets import find_target
from dsh_lark.core.agent import Question, ToolSpec
from dsh_lark.core.chat import Json
from dsh_lark.core.events import ToolUse
from dsh_lark.core.redact import redact
from dsh_lark.core.text import UserError, verbatim
from dsh_lark.lark.client import FILE_LIMIT
from dsh_lark.run.conversation import Conversation, Tool
from dsh_lark.run.guard import Rights
from dsh_lark.tools import texts

A = TypeVar("A", bound=BaseModel)
_Words = Annotated[str, Field(min_length=1, max_length=20_000)]


class _Arguments(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Notify(_Arguments):
    """Send a short message that rings the user's phone. It goes to this conversation unless you name another."""

    text: _Words
    scope: str = Field("", description="Another conversation's scope key. The user must approve.")
    chat_id: str = Field("", description="Another chat's id. The user must approve.")
    mention_user_ids: list[Annotated[str, Field(pattern=r"^ou_\w+$")]] = Field([], max_length=20)


class AskUser(_Arguments):
    """Ask the user one question on a card, and wait for the answer. Prefer your own question tool if you have one."""

    question: _Words
    kind: Literal["single", "multi", "text"]
    options: list[_Words] = Field([], description="Required for single and multi.")
    header: str = ""


class SendFile(_Arguments):
    """Send the user a file from the workspace, of at most 30 MB. A picture arrives as a picture."""

    path: _Words


def _spec(name: str, arguments: type[BaseModel]) -> ToolSpec:
    schema = arguments.model_json_schema()
    properties = {key: {k: v for k, v in field.items() if k != "title"} for key, field in schema["properties"].items()}
    return ToolSpec(
        name, schema["description"], {"type": "object", "properties": properties, "required": schema["required"]}
    )


def specs() -> list[ToolSpec]:
    return [_spec("lark_notify", Notify), _spec("lark_ask_user", AskUser), _spec("lark_send_file", SendFile)]


class Tools:
    def __init__(self, services: Services) -> None:
        self._services = services

    def by_name(self) -> Mapping[str, Tool]:
        return {"lark_notify": self._notify, "lark_ask_user": self._ask_user, "lark_send_file": self._send_file}

    async def _notify(self, conversation: Conversation, raw: Json) -> str:
        arguments, to = _read(Notify, raw), conversation.turn.to
        target = arguments.scope or arguments.chat_id
        if target not in ("", to.scope.key, to.scope.chat_id):
            to = await find_target(self._services, target)
            call = ToolUse("", "lark_notify", arguments.model_dump(exclude_defaults=True))
            if not await conversation.approve(call, texts.OTHER_CHAT):
                raise UserError(texts.NOT_APPROVED)
        await self._services.lark.say(to, verbatim(arguments.text), mention=arguments.mention_user_ids)
        return "Sent."

    async def _ask_user(self, conversation: Conversation, raw: Json) -> str:
        arguments = _read(AskUser, raw)
        if arguments.kind != "text" and not arguments.options:
            raise UserError(texts.BAD_ARGUMENTS(detail="options: required for this kind"))
        options = () if arguments.kind == "text" else tuple((option, "") for option in arguments.options)
        question = Question(
            "question", arguments.question, arguments.header, options=options, multiple=arguments.kind == "multi"
        )
        if not (answers := await conversation.ask([question])):
            raise UserError(texts.NOT_ANSWERED)
        return "\n".join(filter(None, (*answers[0].selected, answers[0].custom)))

    async def _send_file(self, conversation: Conversation, raw: Json) -> str:
        path = conversation.directory / _read(SendFile, raw).path
        data = await anyio.to_thread.run_sync(_read_inside, conversation.rights, path)
        await self._services.lark.send_file(conversation.turn.to, path.name, data)
        return "Sent."


def _read(model: type[A], raw: Any) -> A:
    try:
        return model.model_validate({name: value for name, value in raw.items() if value is not None})
    except ValidationError as error:
        detail = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
        raise UserError(texts.BAD_ARGUMENTS(detail=detail)) from None


def _read_inside(rights: Rights, path: Path) -> bytes:
    try:
        real = rights.confinement.unaliased(path).resolve(strict=True)
        is_own = any(real.is_relative_to(folder) for folder in (rights.root, rights.confinement.temporary) if folder)
        if not is_own or rights.confinement.reach(real) == "hidden":
            raise UserError(texts.OUTSIDE(path=path))
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        with open(real, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
            opened = os.fstat(file.fileno())
            # A background job could have swapped a link into the path since it was resolved.
            if real.resolve() != real or not os.path.samestat(opened, real.lstat()) or not stat.S_ISREG(opened.st_mode):
                raise UserError(texts.OUTSIDE(path=path))
            data = file.read(FILE_LIMIT + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(texts.UNREADABLE(path=path, detail=error)) from None
    try:
        return redact(data.decode()).encode()
    except UnicodeDecodeError:
        return data
