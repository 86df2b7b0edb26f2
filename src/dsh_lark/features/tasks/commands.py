"""One card of what is running, waiting and failed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from dsh_lark.bridge import texts as bridge_texts
from dsh_lark.cards import kit
from dsh_lark.cards import texts as card_texts
from dsh_lark.config.access import Access
from dsh_lark.core.chat import AccessLevel, Json, Person, Scope
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, UserError
from dsh_lark.extension import ADMIN, MEMBER, Call, Chats, Command, Feature, Reply
from dsh_lark.extension.texts import SESSIONS
from dsh_lark.features.jobs import job_line
from dsh_lark.features.tasks import texts
from dsh_lark.lark.groups import chat_link
from dsh_lark.run.broker import Broker, OpenPrompt
from dsh_lark.run.texts import PROMPT_OVER
from dsh_lark.store import Job, Ledger
from dsh_lark.system.tasks import DAY

_LISTED = 5


@dataclass(frozen=True, slots=True)
class Tasks:
    access: Access
    ledger: Ledger
    broker: Broker
    chats: Chats

    def feature(self) -> Feature:
        commands = [
            Command("tasks", MEMBER, self.tasks, texts.HELP_TASKS),
            Command("tasks show", MEMBER, self.show_prompt, texts.HELP_TASKS, "<id>", hidden=True),
            Command("tasks answer", MEMBER, self.answer, texts.HELP_TASKS, "<id> [answer…]", hidden=True),
        ]
        return Feature(SESSIONS, commands)

    async def tasks(self, call: Call) -> Reply:
        workload = self.chats.workload()
        sender = None if call.person.level is ADMIN else call.person.id

        def entries(jobs: Sequence[Job], label: Text, line: str) -> list[list[Json]]:
            own = (job for job in jobs if self._person_in(call, job.to.scope).controls(job.message.sender))
            return [_entry(call, job_line(job), job.to.scope, kit.button(label, f"{line} {job.number}")) for job in own]

        running = entries(workload.running, card_texts.STOP, "/stop")
        queued = [job for job in workload.waiting if job.id not in workload.joining]
        waiting = [_prompt_entry(call, prompt) for prompt in self._prompts(call)]
        failed, held = await self.ledger.failures(time.time() - DAY, sender), await self.ledger.in_state("held")
        elements = [
            *_section(texts.WAITING_FOR_YOU, waiting + entries(held, texts.RUN, "/jobs run")),
            *_section(texts.RUNNING, running + entries(queued, bridge_texts.CANCEL, "/jobs cancel")),
            *_section(texts.FAILED, entries(failed, card_texts.RETRY, "/jobs retry")),
        ]
        body = [*elements, kit.note(texts.TASKS_HINT)] if elements else [kit.markdown(texts.NO_TASKS)]
        return kit.card(*body, kit.note(texts.THIS_GROUP_ONLY) if call.scope.is_group else None, title=texts.TASKS)

    async def show_prompt(self, call: Call) -> None:
        """Nobody should decide from a one-line summary, so the whole card comes to where they are."""
        prompt = self._prompt(call)
        line = f"/tasks answer {prompt.id}"
        hint = kit.note(texts.ANSWER_HINT(line=line))
        card = kit.card(*prompt.body, *prompt.controls(line), hint, title=prompt.title, colour="orange")
        await self.broker.cards.show(prompt, call.request.to, card)

    async def answer(self, call: Call) -> Reply:
        scope = self._prompt(call).to.scope
        return self.broker.settle(scope, self._person_in(call, scope), " ".join(call.args), call.request.form)

    def _person_in(self, call: Call, scope: Scope) -> Person:
        """A group is shown nothing of other chats."""
        if call.scope.is_group and scope.chat_id != call.scope.chat_id:
            return Person(call.person.id, AccessLevel.STRANGER)
        return self.access.person(call.person.id, scope.chat_id)

    def _prompts(self, call: Call) -> list[OpenPrompt]:
        return [one for one in self.broker.open.values() if one.accepts(self._person_in(call, one.to.scope))]

    def _prompt(self, call: Call) -> OpenPrompt:
        if prompt := next((one for one in self._prompts(call) if one.id == call.args[0]), None):
            return prompt
        raise UserError(PROMPT_OVER)


def _prompt_entry(call: Call, prompt: OpenPrompt) -> list[Json]:
    text = texts.PROMPT_LINE(title=prompt.title, subject=one_line(prompt.subject, 100), id=prompt.id)
    show = kit.button(texts.SHOW_PROMPT, f"/tasks show {prompt.id}", "primary")
    return _entry(call, text, prompt.to.scope, show)


def _entry(call: Call, text: Text, scope: Scope, button: Json) -> list[Json]:
    link = kit.link_button(texts.OPEN_CHAT, chat_link(call.settings.tenant, scope.chat_id))
    return [kit.markdown(text), button if scope.chat_id == call.scope.chat_id else kit.row(button, link)]


def _section(title: Text, entries: list[list[Json]]) -> list[Json]:
    shown, rest = kit.first(entries, _LISTED)
    elements = [element for entry in shown for element in entry]
    return [kit.markdown(title(count=len(entries))), *elements, *map(kit.note, rest)] if entries else []
