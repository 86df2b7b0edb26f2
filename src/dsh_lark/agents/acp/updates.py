"""ACP's updates, options and errors, in our terms."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from dsh_lark.core import events as ev
from dsh_lark.core.agent import Model
from dsh_lark.core.chat import Json
from dsh_lark.core.text import UserError, clip
from dsh_lark.dsh import errors, texts, translate

_AUTH_REQUIRED = -32000
ENDINGS = {
    "max_tokens": ev.Ended("done", texts.MAX_TOKENS),
    "max_turn_requests": ev.Ended("done", texts.MAX_STEPS),
    "refusal": ev.Ended("failed", texts.REFUSED),
    "cancelled": ev.Ended("stopped"),
}


class Refused(UserError):
    """The agent answered with an error."""

    def __init__(self, code: int, message: str, data: object) -> None:
        self.needs_login = code == _AUTH_REQUIRED
        self.detail = f"{message} {json.dumps(data, ensure_ascii=False)}" if data else message
        super().__init__(errors.failure("LOGIN" if self.needs_login else "ACP", self.detail))


class Updates:
    """One turn's updates. A reply comes in chunks with no end mark, and a tool call in parts."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._reply: list[str] = []
        self._message_id = None
        self._calls: dict[str, Json] = {}

    @property
    def has_answered(self) -> bool:
        """Whether a reply has come since the last tool call."""
        return bool(self._reply)

    def read(self, update: Json) -> Iterator[ev.AgentEvent]:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": content}:
                if update.get("messageId") != self._message_id:
                    yield from self._end_reply()
                self._message_id = update.get("messageId")
                self._reply.append(_text(content))
                yield ev.TextDelta(self._reply[-1])
            case {"sessionUpdate": "agent_thought_chunk", "content": content}:
                yield ev.Thinking(_text(content))
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                yield from self._tool(update)
            case {"sessionUpdate": "plan", "entries": entries}:
                yield ev.Todos(tuple((entry["content"], entry["status"]) for entry in entries))
            case {"sessionUpdate": "usage_update", "used": used, "size": size}:
                yield ev.ModelInfo(self._model, size)
                yield ev.Usage(used)
            case _:
                yield ev.Activity()

    def to_approve(self, fields: Json) -> ev.ToolUse:
        """All that the agent has said about a call, since its request may name no more than the id."""
        call = self._merged(fields)
        shown = {name: call[name] for name in ("title", "locations", "content") if call.get(name)}
        return ev.ToolUse(call["toolCallId"], _name(call), translate.arguments(call.get("rawInput") or shown))

    def _tool(self, update: Json) -> Iterator[ev.AgentEvent]:
        call_id = update["toolCallId"]
        is_new = call_id not in self._calls
        call = self._calls[call_id] = self._merged(update)
        if is_new:
            yield from self._end_reply()
            arguments = translate.arguments(call.get("rawInput") or {"title": call.get("title")})
            yield ev.ToolUse(call_id, _name(call), arguments)
        if update.get("status") in ("completed", "failed"):
            output = "".join(_text(item["content"]) for item in call.get("content", ()) if item["type"] == "content")
            yield translate.tool_result(call_id, update["status"] == "completed", output)
            self._calls[call_id] = {}

    def _merged(self, fields: Json) -> Json:
        given = {name: value for name, value in fields.items() if value is not None}
        return {**self._calls.get(fields["toolCallId"], {}), **given}

    def _end_reply(self) -> Iterator[ev.AgentEvent]:
        if self._reply:
            yield ev.FinalText("".join(self._reply))
            self._reply.clear()


def _name(call: Json) -> str:
    """A tool's name that groups may see. A title such as a whole command line is data, so its kind is used."""
    title = call.get("title", "")
    return clip(title, 64) if re.fullmatch(r"[\w-]+", title) else str(call.get("kind", "tool"))


def _text(content: Json) -> str:
    return str(content.get("text") or content.get("uri") or ("" if "text" in content else f"[{content['type']}]"))


def option(options: Sequence[Json], category: str) -> Json:
    """The session's selector for `model` or `thought_level`; empty if it has none."""
    return next((item for item in options if item.get("category") == category and item["type"] == "select"), {})


def values(selector: Json) -> list[str]:
    """A selector's values, the current one first."""
    offered = [item["value"] for entry in selector.get("options", ()) for item in entry.get("options", [entry])]
    return sorted(offered, key=lambda value: value != selector["currentValue"])


def model_of(value: str) -> Model:
    """Parses a selector's value. dsh's is a provider and a model as JSON; another agent's is opaque."""
    with suppress(ValueError):
        match json.loads(value):
            case [str(provider), str(model)]:
                return Model(provider, model)
    return Model("acp", value)
