"""Puts approvals, questions and plans to people. A prompt is settled once, and no timer ends the wait."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import anyio
from anyio.abc import TaskGroup

from dsh_lark.cards import kit
from dsh_lark.cards import prompts as cards
from dsh_lark.cards import texts as card_texts
from dsh_lark.cards.run import part
from dsh_lark.core.agent import Answer, Question
from dsh_lark.core.chat import Address, Card, Decision, Message, Person, Scope
from dsh_lark.core.events import ToolUse
from dsh_lark.core.platform import Platform
from dsh_lark.core.redact import redact
from dsh_lark.core.text import Text, UserError
from dsh_lark.run import answers, texts
from dsh_lark.run.delivery import send_document, split
from dsh_lark.run.grants import Grant, Grants, abridged, subject_of
from dsh_lark.run.prompt import COMMAND, OpenPrompt, Reply
from dsh_lark.run.prompt_cards import Admins, PromptCards
from dsh_lark.run.records import Records
from dsh_lark.system.logs import contained
from dsh_lark.system.tasks import Background

__all__ = ["COMMAND", "Admins", "AnswerFiles", "Broker", "OpenPrompt", "Records"]

_MOST_QUESTIONS = 10
_MOST_OPTIONS = 60


@dataclass(frozen=True, slots=True)
class AnswerFiles:
    """How a running turn takes the files that come with an answer."""

    fetch: Callable[[Message], Awaitable[str]]
    """Returns what the agent is told of them."""
    senders: set[str] = field(default_factory=set)
    """Who has answered with a file so far."""


class Broker:
    def __init__(self, platform: Platform, records: Records, tasks: TaskGroup, admins: Admins | None = None) -> None:
        """`admins` is None in safe mode, where only those who may decide can ask."""
        self.open: dict[str, OpenPrompt] = {}
        self.files: dict[Scope, AnswerFiles] = {}
        self.grants = Grants(records)
        self._platform, self._records, self._admins, self._background = platform, records, admins, Background(tasks)
        self.cards = PromptCards(platform, records, self._background, admins)

    async def restore(self) -> None:
        """Takes up what an earlier process left."""
        await self.cards.close_leftovers()
        await self.grants.load()
        if self._admins:
            await self.grants.withdraw(self._admins.access)

    async def approve(
        self, to: Address, asker: Person, call: ToolUse, reason: Text, offers: Mapping[str, Grant], admin_only: bool
    ) -> bool:
        """`offers` are the grants that would cover the call. If one of them is live, nobody is asked."""
        (text, _), subject = cards.action_text(call), subject_of(call)
        # Approving one's own writes would lift an admin's read-only.
        admin_only = admin_only or bool(self._admins and await self._admins.made_read_only(to.scope))
        if any(grant in offers.values() and (grant.is_from_admin or not admin_only) for grant in self.grants.live()):
            await self._records.record(Decision(to.scope, asker.id, "", "granted", subject))
            return True

        async def preface(to: Address, key: str) -> None:
            if len(text) > cards.SHOWN_CHARACTERS:
                await send_document(self._platform, to, f"{call.name}.txt", text, key)

        def read(typed: str, _form: answers.Form) -> Reply | None:
            verdict = answers.verdict(typed)
            return Reply(verdict) if verdict and verdict in ("allow", "reject", *offers) else None

        title, body = card_texts.APPROVAL_TITLE(name=call.name), cards.approval_body(call, reason)
        similar = offers["similar"].subject if "similar" in offers else ""
        controls = partial(cards.approval_controls, admin_only=admin_only, similar=similar, task="task" in offers)
        prompt = OpenPrompt("approval", to, asker, title, subject, body, controls, read, call.id, preface, admin_only)
        reply = await self._put(prompt)
        if reply.verdict in offers and prompt.decider:
            with contained("grant_not_saved"):
                await self.grants.add(offers[reply.verdict], asker, prompt.decider)
        return reply.verdict != "reject"

    async def ask(self, to: Address, asker: Person, questions: Sequence[Question]) -> Sequence[Answer]:
        options = sum(len(question.options) for question in questions)
        if not 0 < len(questions) <= _MOST_QUESTIONS or options > _MOST_OPTIONS:
            raise UserError(texts.TOO_MANY_QUESTIONS(questions=_MOST_QUESTIONS, options=_MOST_OPTIONS))
        is_plan = questions[0].approves_plan
        reply = await self._put(self._plan(to, asker, questions[0]) if is_plan else _question(to, asker, questions))
        files = self.files.get(to.scope)
        if files and reply.message and reply.verdict != "approve" and (fetched := await files.fetch(reply.message)):
            first, *rest = reply.answers
            return [replace(first, custom=f"{first.custom}\n\n{fetched}".strip()), *rest]
        return reply.answers

    def settle(self, scope: Scope, person: Person, words: str, form: answers.Form) -> Card:
        """Takes `<id> [choice]` from a button, and returns the card that shows the outcome."""
        prompt_id, _, choice = words.partition(" ")
        prompt = self.open.get(prompt_id)
        if not prompt or scope.chat_id not in (prompt.to.scope.chat_id, *(to.scope.chat_id for to, _ in prompt.shown)):
            raise UserError(texts.PROMPT_OVER)
        if not prompt.accepts(person, reply := prompt.read(choice, form)):
            raise UserError(prompt.refusal)
        if not reply:
            raise UserError(texts.INCOMPLETE)
        self._settle(prompt, person, reply)
        return prompt.closing_card()

    def settle_typed(self, scope: Scope, person: Person, message: Message) -> bool:
        """Whether the message, with any files in it, was the answer to a prompt."""
        meant, has_files = self._meant(scope, person, message), answers.has_files(message)
        if has_files:
            meant = [prompt for prompt in meant if prompt.kind != "approval" and prompt.to.scope in self.files]
        typed = f"{message.text} (attached)".strip() if has_files else message.text
        replies = [(prompt, reply) for prompt in meant if (reply := prompt.read(typed, {}))]
        if not replies:
            return False
        allowed = [(prompt, reply) for prompt, reply in replies if prompt.accepts(person, reply)]
        if not allowed:
            raise UserError(replies[0][0].refusal)
        if len(allowed) > 1:
            raise UserError(texts.WHICH_PROMPT)
        prompt, reply = allowed[0]
        self._settle(prompt, person, replace(reply, message=message))
        if has_files:
            self.files[prompt.to.scope].senders.add(person.id)
        return True

    def continues_answer(self, scope: Scope, person: Person) -> bool:
        """Whether they answered the running turn with a file. Several files arrive as a message each."""
        return scope in self.files and person.id in self.files[scope].senders

    def remind(self, to: Address, person: Person) -> None:
        """After a message that settled nothing, tells its sender of a card that still waits for them."""
        for prompt in self.open.values():
            if prompt.to.scope == to.scope and person.controls(prompt.asker.id):
                step = texts.NEXT_STEPS[prompt.kind] if prompt.accepts(person) else texts.WAIT_OR_REJECT
                text = texts.STILL_WAITS(title=prompt.title, step=step)
                self._background.spawn("reminder_not_sent", partial(self._platform.say, to, text))
                return

    def settle_elsewhere(self, scope: Scope, key: str, outcome: bool | Sequence[Answer]) -> None:
        """Closes the card of a prompt that was answered in the browser, with that answer."""
        reply = Reply("allow" if outcome else "reject") if isinstance(outcome, bool) else Reply("answer", outcome)
        for prompt in list(self.open.values()):
            if (prompt.to.scope, prompt.key) == (scope, key):
                self._settle(prompt, None, reply)

    def _meant(self, scope: Scope, person: Person, message: Message) -> list[OpenPrompt]:
        """The prompts that a message may be answering. One that was sent before a card is no answer to it."""
        seen = [
            (prompt, sent)
            for prompt in self.open.values()
            for to, sent in prompt.shown
            if to.scope.chat_id == message.chat_id and sent.created_at <= message.created_at
        ]
        if quoted := [prompt for prompt, sent in seen if sent.message_id == message.parent_id]:
            return quoted
        # An admin's passing remark is no answer to somebody else's question.
        decided = [
            (prompt, sent) for prompt, sent in seen if prompt.kind != "question" and answers.verdict(message.text)
        ]
        own = [(prompt, sent) for prompt, sent in seen if prompt.asker.id == person.id] + decided
        # A scope that is not a thread's own can span several.
        here = [
            prompt
            for prompt, sent in own
            if prompt.to.scope == scope and (scope.thread_id or sent.thread_id == message.thread_id)
        ]
        # These belong to another conversation: a member's under `/isolation member`, or one that sent a copy.
        beside = [prompt for prompt, sent in decided if sent.thread_id == message.thread_id and prompt.accepts(person)]
        if answers.is_explicit(message.text):
            here += beside
        elif beside and not here:
            raise UserError(texts.CARD_OR_AGENT)
        return list(dict.fromkeys(here))

    def _settle(self, prompt: OpenPrompt, decider: Person | None, reply: Reply) -> None:
        del self.open[prompt.id]
        prompt.reply, prompt.decider = reply, decider
        prompt.settled.set()

    def _plan(self, to: Address, asker: Person, question: Question) -> OpenPrompt:
        plan = redact(question.detail)
        pages, floods = split(plan)

        async def preface(to: Address, key: str) -> None:
            if floods:
                await send_document(self._platform, to, "plan.md", plan, key)
            for number, page in enumerate(pages[:-1], 1):
                await self._platform.send_card(to, part(page, number, len(pages)), key=f"{key}:{number}")

        def read(typed: str, form: answers.Form) -> Reply | None:
            given = answers.to_plan(question, typed, form)
            return Reply("feedback" if given[0].custom else "approve", given) if given else None

        body = [kit.page(page) for page in pages[-1:]]
        if floods:
            body.append(kit.markdown(card_texts.CUT_SHORT))
        title, subject = card_texts.PLAN_TITLE, abridged(plan)
        return OpenPrompt("plan", to, asker, title, subject, body, cards.plan_controls, read, question.id, preface)

    async def _put(self, prompt: OpenPrompt) -> Reply:
        self.open[prompt.id] = prompt
        # The card has a task that outlives this call, so that one withdrawn on its way still gets closed.
        self._background.spawn("prompt_not_announced", partial(self.cards.present, prompt))
        try:
            await prompt.settled.wait()
        finally:
            self.open.pop(prompt.id, None)
            prompt.settled.set()
            if not prompt.reply:
                self._background.spawn("expiry_not_recorded", partial(self._record, prompt))
            else:
                # After the browser's answer, the turn may end at any moment. A full disk must not overrule the person.
                with anyio.CancelScope(shield=True), contained("decision_not_recorded"):
                    await self._record(prompt)
        if not prompt.reply:
            raise UserError(prompt.failure or texts.PROMPT_OVER)
        return prompt.reply

    async def _record(self, prompt: OpenPrompt) -> None:
        verdict = prompt.reply.verdict if prompt.reply else "expired"
        await self._records.prompt_settled(prompt.id, prompt.closing_card())
        await self._records.record(
            Decision(prompt.to.scope, prompt.asker.id, prompt.decider_id, verdict, prompt.subject)
        )


def _question(to: Address, asker: Person, questions: Sequence[Question]) -> OpenPrompt:
    def read(typed: str, form: answers.Form) -> Reply | None:
        return Reply("answer", given) if (given := answers.to_questions(questions, typed, form)) else None

    title, subject = card_texts.QUESTION_TITLE, abridged(redact(questions[0].text))
    body, controls = cards.question_body(questions), partial(cards.question_controls, questions)
    return OpenPrompt("question", to, asker, title, subject, body, controls, read, questions[0].id)
