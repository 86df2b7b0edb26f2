"""A shared session's approvals and questions. They go to the browser too, and the first answer wins."""

from contextlib import suppress

import anyio

from dsh_lark.agents.web.feed import Feed
from dsh_lark.agents.web.server import Server
from dsh_lark.core import events as ev
from dsh_lark.core.agent import Answer, Host
from dsh_lark.core.chat import Json
from dsh_lark.core.text import UserError
from dsh_lark.dsh import errors, texts, translate
from dsh_lark.system.logs import contained

_ASKING_TOOLS = ("ask_user_question", "exit_plan_mode")
_DECISIONS = {"allowed-once": True, "rejected": False}
_RETRY_SECONDS = 1


class Prompts:
    def __init__(self, session_id: str, server: Server, feed: Feed, host: Host) -> None:
        self._id, self._server, self._feed, self._host = session_id, server, feed, host
        self._put: dict[str, anyio.CancelScope] = {}
        self._approvals: dict[str, str] = {}
        """The call of each approval in the log."""
        self._given: dict[str, bool] = {}
        self._question: Json | None = None

    def put_new(self) -> None:
        """Shows new requests in the chat. Those of a turn that the chat does not see are left to the browser."""
        for event_id, item in self._server.requests.items() if self._feed.shown else ():
            call_id = item["request"].get("callId")
            # The call's arguments come by another stream, and the card must have them.
            known = not call_id or call_id in self._approvals.values() or "questions" in item["request"]
            if item["agentId"] == self._id and event_id not in self._put and known:
                self._put[event_id] = anyio.CancelScope()
                self._server.tasks.start_soon(self._attend, event_id, item["request"], self._put[event_id])

    def withdraw(self) -> None:
        for scope in self._put.values():
            scope.cancel()
        for known in (self._put, self._approvals, self._given):
            known.clear()

    def logged(self, event: Json) -> None:
        """Takes decisions from the session's log, since the browser may have answered before the chat."""
        data = event.get("data") or {}
        match event["type"]:
            case "approval/asked":
                self._approvals[data["id"]] = data.get("callId", "")
            case "approval/decided" if data["outcome"] in _DECISIONS:
                call_id, allowed = self._approvals.pop(data["id"], ""), _DECISIONS[data["outcome"]]
                self._host.answered_elsewhere(call_id, allowed)
                if self._given.pop(call_id, allowed) != allowed:
                    self._feed.emit(ev.Notice(texts.BROWSER_ALLOWED if allowed else texts.BROWSER_REJECTED))
            case "tool/result" if self._question:
                call = self._feed.calls.get(data["message"]["toolCallId"])
                if call and call.name in _ASKING_TOOLS and (answers := _answers_in(data["message"], self._question)):
                    self._host.answered_elsewhere(self._question["id"], answers)
            case "turn/end":
                self.withdraw()

    async def _attend(self, event_id: str, request: Json, scope: anyio.CancelScope) -> None:
        with scope, contained("prompt_not_answered"):
            value = await (self._ask(request) if "questions" in request else self._approve(request))
            while value is not None and self._feed.shown:
                with suppress(UserError):
                    link = await self._server.supervisor.ready()
                    outcome = {"kind": "result", "value": value}
                    await link.call("$events/result", clientId=link.client_id, eventId=event_id, outcome=outcome)
                    self._server.requests.pop(event_id, None)
                    return
                await anyio.sleep(_RETRY_SECONDS)

    async def _approve(self, request: Json) -> str:
        call_id = request.get("callId", "")
        call = self._feed.calls.get(call_id) or ev.ToolUse(call_id, request["toolName"])
        allowed = False
        with contained("approval_not_asked"):
            allowed = await self._host.approve(call, translate.approval_reason(request))
        self._given[call_id] = allowed
        return "allowed-once" if allowed else "rejected"

    async def _ask(self, request: Json) -> Json | None:
        questions, self._question = translate.questions(request["questions"]), request["questions"][0]
        try:
            answers = await self._host.ask(questions)
        except UserError as error:  # The model learns why, as it would from a failed call.
            answers = [Answer(question.id, custom=f"[Not asked: {error}]") for question in questions]
        finally:
            self._question = None
        return None if answers is None else {"answers": translate.answers(answers)}


def _answers_in(result: Json, question: Json) -> list[Answer]:
    """What somebody answered, going by the result of the tool that asked."""
    text = translate.text_of(result["content"])
    if "intent" in question:
        is_answer = not result.get("isError") or errors.is_plan_feedback(text)
        return [Answer(question["id"], custom=text)] if is_answer else []
    given = translate.arguments(text).get("answers", ())
    return [Answer(answer["id"], tuple(answer["selected"]), answer.get("custom", "")) for answer in given]
