"""The lines of `dsh --profile headless --json`, as events."""

from collections.abc import Iterator

from dsh_lark.agents import texts
from dsh_lark.core import events as ev
from dsh_lark.core.agent import SessionUnusable
from dsh_lark.core.chat import Json
from dsh_lark.dsh import errors, translate


class Output:
    """The parser of one process's output. Subagents that report back add turns; the last one gives the ending."""

    def __init__(self) -> None:
        self.started = False
        self.ending: ev.Ended | None = None
        self.log_is_corrupt = False
        self._draft = ""
        self._step_is_new = False
        self._result_ends: dict[str, str] = {}

    def read(self, line: Json) -> Iterator[ev.AgentEvent]:
        match line:
            case {"phase": "turn_start"}:
                if not self.started:
                    yield ev.TurnStarted()
                self.started, self.ending = True, None
            case {"phase": "step_start"}:
                self._step_is_new = True
                yield ev.Activity()
            case {"phase": "step_end", "usage": usage}:
                yield translate.usage(usage)
            case {"phase": "turn_end", "reason": reason}:
                self.ending = translate.ending(reason)
            case {"type": "thinking", "text": text}:
                yield ev.Thinking(text)
            case {"type": "text", "text": text} if text:
                yield from self._text(f"{text}…" if line.get("truncated") else text)
            case {"type": "final", "text": text}:
                yield ev.FinalText(text)
            case {"type": "tool_call", "callId": call_id, "tool": name}:
                yield ev.ToolUse(call_id, name, translate.arguments(line.get("input", {})))
            case {"type": "result_end", "callId": call_id, "text": text}:
                self._result_ends[call_id] = text
            case {"type": "tool_result", "callId": call_id, "status": status}:
                start = line.get("result", "")
                result = translate.tool_result(call_id, status == "completed", self._result_ends.pop(call_id, start))
                yield ev.ToolResult(call_id, True, start) if result.ok else result
            case {"type": "error", "message": message}:
                error = errors.session_error(message)
                self.log_is_corrupt = isinstance(error, SessionUnusable) and error.problem == "corrupt"
                self.ending = ev.Ended("failed", texts.HEALS_NEXT_TURN if self.log_is_corrupt else error.text)

    def _text(self, text: str) -> Iterator[ev.AgentEvent]:
        """Adds text to the draft reply. These lines are cut at 8 KiB, and `final` has the last reply whole."""
        if self._step_is_new:
            yield ev.FinalText(self._draft)
            self._draft, self._step_is_new = "", False
        self._draft += text
        yield ev.TextDelta(text)
