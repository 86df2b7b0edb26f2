"""Puts approvals, questions and plans to people. A prompt is settled once, and no timer ends the wait."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import anyio
from anyio.abc import TaskGroup

from dsh_lark.cards import kit
from dsh_lark.cards import prompts as cards
from dsh_lark.cards import texts as card_texts
from dsh_lark.cards.run import part
from dsh_lark.core.agent import Answer, Question
from dsh_lark.core.chat import AccessLevel, Address, Card, Decision, Json, Message, Person, Scope
from dsh_lark.core.events import ToolUse
from dsh_lark.core.platform import Platform, Sent
from dsh_lark.core.redact import redact
from dsh_lark.core.text import Text, UserError, clip
from dsh_lark.run import answers, texts
from dsh_lark.run.delivery import send_document, split
from dsh_lark.run.grants import Grant, Grants, subject_of
from dsh_lark.system.logs import contained, explain

COMMAND = "answer"
"""Buttons run `/answer <id> [choice]`, which whoever dispatches commands passes to `settle`."""
BROWSER = "browser"
"""The decider of a prompt that was answered there."""
_MOST_QUESTIONS = 10
_MOST_OPTIONS = 60


class Records(Protocol):
    """Where prompts and decisions are written down."""

    async def prompt_opened(self, scope: Scope, message_id: str) -> None: ...

    async def prompt_closed(self, message_id: str) -> None: ...

    async def record(self, decision: Decision) -> None: ...


@dataclass(frozen=True, slots=True)
class Reply:
    verdict: str
    answers: Sequence[Answer] = ()


@dataclass(slots=True)
class OpenPrompt:
    to: Address
    asker: Person
    title: Text
    subject: str
    body: list[Json]
    controls: Callable[[str], list[Json]]
    """Given the command line that answers it."""
    read: Callable[[str, answers.Form], Reply | None]
    key: str
    """The agent's name for it."""
    admin_only: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    sent: Sent | None = None
    reply: Reply | None = None
    decider: str = ""
    failure: Text | None = None
    settled: anyio.Event = field(default_factory=anyio.Event)

    @property
    def line(self) -> str:
        return f"/{COMMAND} {self.id}"

    def accepts(self, person: Person) -> bool:
        return person.level is AccessLevel.ADMIN if self.admin_only else person.controls(self.asker.id)

    def closing_card(self) -> Card:
        if not self.reply:
            return cards.expired(self.body)
        verdict = texts.VERDICTS[self.reply.verdict]
        if self.reply.verdict in ("answer", "feedback"):
            words = "; ".join(", ".join(answer.words) for answer in self.reply.answers)
            verdict = texts.WITH_WORDS(verdict=verdict, words=clip(words, 500))
        if self.decider == BROWSER:
            return cards.settled(self.body, texts.IN_BROWSER(verdict=verdict))
        return cards.settled(self.body, verdict, self.decider)


class Broker:
    def __init__(self, platform: Platform, records: Records, tasks: TaskGroup) -> None:
        self.open: dict[str, OpenPrompt] = {}
        self.grants = Grants()
        self._platform, self._records, self._tasks = platform, records, tasks

    async def approve(
        self, to: Address, asker: Person, call: ToolUse, reason: Text, offers: Mapping[str, Grant], admin_only: bool
    ) -> bool:
        """`offers` are the grants that would cover the call. If one of them is live, nobody is asked."""
        (text, _), subject = cards.action_text(call), subject_of(call)
        if any(grant in offers.values() for grant in self.grants.live()):
            await self._records.record(Decision(to.scope, asker.id, "", "granted", subject))
            return True
        if len(text) > cards.SHOWN_CHARACTERS:
            await send_document(self._platform, to, f"{call.name}.txt", text)

        def read(typed: str, _form: answers.Form) -> Reply | None:
            verdict = answers.verdict(typed)
            return Reply(verdict) if verdict and verdict in ("allow", "reject", *offers) else None

        title, body = card_texts.APPROVAL_TITLE(name=call.name), cards.approval_body(call, reason)
        similar = offers["similar"].subject if "similar" in offers else ""
        controls = partial(cards.approval_controls, admin_only=admin_only, similar=similar, task="task" in offers)
        reply = await self._put(OpenPrompt(to, asker, title, subject, body, controls, read, call.id, admin_only))
        if reply.verdict in offers:
            self.grants.add(offers[reply.verdict])
        return reply.verdict != "reject"

    async def ask(self, to: Address, asker: Person, questions: Sequence[Question]) -> Sequence[Answer]:
        options = sum(len(question.options) for question in questions)
        if not 0 < len(questions) <= _MOST_QUESTIONS or options > _MOST_OPTIONS:
            raise UserError(texts.TOO_MANY_QUESTIONS(questions=_MOST_QUESTIONS, options=_MOST_OPTIONS))
        if questions[0].approves_plan:
            return await self._review(to, asker, questions[0])

        def read(typed: str, form: answers.Form) -> Reply | None:
            return Reply("answer", given) if (given := answers.to_questions(questions, typed, form)) else None

        subject = clip(redact(questions[0].text), 500)
        body, controls = cards.question_body(questions), partial(cards.question_controls, questions)
        prompt = OpenPrompt(to, asker, card_texts.QUESTION_TITLE, subject, body, controls, read, questions[0].id)
        return (await self._put(prompt)).answers

    def settle(self, scope: Scope, person: Person, words: str, form: answers.Form) -> Card:
        """Takes `<id> [choice]` from a button, and returns the card that shows the outcome."""
        prompt_id, _, choice = words.partition(" ")
        prompt = self.open.get(prompt_id)
        if not prompt or prompt.to.scope != scope:
            raise UserError(texts.PROMPT_OVER)
        if not prompt.accepts(person):
            raise UserError(texts.ADMIN_DECIDES if prompt.admin_only else texts.NOT_YOURS)
        if not (reply := prompt.read(choice, form)):
            raise UserError(texts.INCOMPLETE)
        self._settle(prompt, person.id, reply)
        return prompt.closing_card()

    def settle_typed(self, scope: Scope, person: Person, message: Message) -> bool:
        """Whether the message was the answer to a prompt. One sent before the card cannot be."""
        here = [prompt for prompt in self.open.values() if prompt.to.scope == scope]
        seen = [prompt for prompt in here if prompt.sent and prompt.sent.created_at <= message.created_at]
        quoted = [prompt for prompt in seen if prompt.sent and prompt.sent.message_id == message.parent_id]
        # An admin's passing remark is no answer to somebody else's question.
        fitting = quoted or [prompt for prompt in seen if person.id == prompt.asker.id or answers.verdict(message.text)]
        replies = [(prompt, reply) for prompt in fitting if (reply := prompt.read(message.text, {}))]
        if not replies:
            return False
        allowed = [(prompt, reply) for prompt, reply in replies if prompt.accepts(person)]
        if not allowed:
            raise UserError(texts.ADMIN_DECIDES if replies[0][0].admin_only else texts.NOT_YOURS)
        if len(allowed) > 1:
            raise UserError(texts.WHICH_PROMPT)
        self._settle(allowed[0][0], person.id, allowed[0][1])
        return True

    def settle_elsewhere(self, scope: Scope, key: str, outcome: bool | Sequence[Answer]) -> None:
        """Closes the card of a prompt that was answered in the browser, with that answer."""
        reply = Reply("allow" if outcome else "reject") if isinstance(outcome, bool) else Reply("answer", outcome)
        for prompt in list(self.open.values()):
            if (prompt.to.scope, prompt.key) == (scope, key):
                self._settle(prompt, BROWSER, reply)

    def _settle(self, prompt: OpenPrompt, decider: str, reply: Reply) -> None:
        del self.open[prompt.id]
        prompt.reply, prompt.decider = reply, decider
        prompt.settled.set()

    async def _review(self, to: Address, asker: Person, question: Question) -> Sequence[Answer]:
        plan = redact(question.detail)
        pages, floods = split(plan)
        if floods:
            await send_document(self._platform, to, "plan.md", plan)
        for number, page in enumerate(pages[:-1], 1):
            await self._platform.send_card(to, part(page, number, len(pages)))

        def read(typed: str, form: answers.Form) -> Reply | None:
            given = answers.to_plan(question, typed, form)
            return Reply("feedback" if given[0].custom else "approve", given) if given else None

        body = [kit.page(page) for page in pages[-1:]]
        if floods:
            body.append(kit.markdown(card_texts.CUT_SHORT))
        title, subject = card_texts.PLAN_TITLE, clip(plan, 200)
        prompt = OpenPrompt(to, asker, title, subject, body, cards.plan_controls, read, question.id)
        return (await self._put(prompt)).answers

    async def _put(self, prompt: OpenPrompt) -> Reply:
        self.open[prompt.id] = prompt
        # The card has a task that outlives this call, so that one withdrawn on its way still gets closed.
        self._tasks.start_soon(self._attend, prompt)
        try:
            await prompt.settled.wait()
        finally:
            self.open.pop(prompt.id, None)
            prompt.settled.set()
        if not prompt.reply:
            raise UserError(prompt.failure or texts.PROMPT_OVER)
        # After the browser's answer, the turn may end at any moment. A full disk must not overrule the person.
        with anyio.CancelScope(shield=True), contained("decision_not_recorded"):
            await self._record(prompt, prompt.reply.verdict)
        return prompt.reply

    async def _attend(self, prompt: OpenPrompt) -> None:
        to, card = prompt.to, kit.card(*prompt.body, *prompt.controls(prompt.line), title=prompt.title, colour="orange")
        try:
            sent = prompt.sent = await self._platform.send_card(to, card, key=prompt.id)
        except Exception as error:
            prompt.failure = explain(error, "prompt_not_shown")
            prompt.settled.set()
            return
        with contained("prompt_not_announced"):
            await self._records.prompt_opened(to.scope, sent.message_id)
            if not prompt.settled.is_set():
                await self._platform.say(to, texts.WAITING_ALERT(title=prompt.title), mention=[prompt.asker.id])
        await prompt.settled.wait()
        with contained("prompt_not_closed"):
            await self._platform.patch_card(to.scope, sent.message_id, prompt.closing_card())
            await self._records.prompt_closed(sent.message_id)
            if not prompt.reply:
                await self._record(prompt, "expired")

    async def _record(self, prompt: OpenPrompt, verdict: str) -> None:
        await self._records.record(Decision(prompt.to.scope, prompt.asker.id, prompt.decider, verdict, prompt.subject))
