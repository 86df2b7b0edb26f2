"""One card of what is running, waiting and failed."""

import time
from collections.abc import Sequence

from dsh_lark.bridge import texts as bridge_texts
from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.cards import texts as card_texts
from dsh_lark.commands.basic.jobs import job_line
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import texts
from dsh_lark.core.chat import AccessLevel, Json, Person, Scope
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, UserError
from dsh_lark.lark.groups import chat_link
from dsh_lark.run.broker import OpenPrompt
from dsh_lark.run.texts import PROMPT_OVER
from dsh_lark.store.jobs import Job

_LISTED = 5
_FAILURE_SECONDS = 86400
_FAILED = (
    "created_at > ? AND is_turn AND outcome IN ('failed', 'timed_out', 'interrupted') AND sender = coalesce(?, sender) "
    "AND NOT EXISTS (SELECT 1 FROM jobs AS again WHERE again.id = "
    "'again-' || jobs.number || '-' || json_extract(jobs.message, '$.id')) ORDER BY number DESC LIMIT 200"
)


async def tasks(call: Call) -> Reply:
    ledger, workers = call.services.store.jobs, list(call.scopes.workers.values())
    sender = None if call.person.level is AccessLevel.ADMIN else call.person.id

    def entries(jobs: Sequence[Job], label: Text, line: str) -> list[list[Json]]:
        return [
            _entry(call, job_line(job), job.to.scope, kit.button(label, f"{line} {job.number}"))
            for job in jobs
            if _person_in(call, job.to.scope).controls(job.message.sender)
        ]

    running = entries([worker.running.job for worker in workers if worker.running], card_texts.STOP, "/stop")
    queued = [waiter.job for worker in workers for waiter in worker.queue if not waiter.steers]
    waiting = [
        _entry(
            call,
            texts.PROMPT_LINE(title=prompt.title, subject=one_line(prompt.subject, 100), id=prompt.id),
            prompt.to.scope,
            kit.button(texts.SHOW_PROMPT, f"/tasks show {prompt.id}", "primary"),
        )
        for prompt in _prompts(call)
    ]
    failed = await ledger.where(_FAILED, time.time() - _FAILURE_SECONDS, sender)
    elements = [
        *_section(texts.WAITING_FOR_YOU, waiting + entries(await ledger.open("held"), texts.RUN, "/jobs run")),
        *_section(texts.RUNNING, running + entries(queued, bridge_texts.CANCEL, "/jobs cancel")),
        *_section(texts.FAILED, entries(failed, card_texts.RETRY, "/jobs retry")),
    ]
    body = [*elements, kit.note(texts.TASKS_HINT)] if elements else [kit.markdown(texts.NO_TASKS)]
    return kit.card(*body, *[kit.note(texts.THIS_GROUP_ONLY)] * call.scope.is_group, title=texts.TASKS)


async def show_prompt(call: Call) -> Reply:
    """Nobody should decide from a one-line summary, so the whole card comes to where they are."""
    prompt = _prompt(call)
    line = f"/tasks answer {prompt.id}"
    hint = kit.note(texts.ANSWER_HINT(line=line))
    await call.post(kit.card(*prompt.body, *prompt.controls(line), hint, title=prompt.title, colour="orange"))
    return None


async def answer(call: Call) -> Reply:
    scope = _prompt(call).to.scope
    return call.services.broker.settle(scope, _person_in(call, scope), " ".join(call.args), call.request.form)


def _person_in(call: Call, scope: Scope) -> Person:
    """A group is shown nothing of other chats."""
    if call.scope.is_group and scope.chat_id != call.scope.chat_id:
        return Person(call.person.id, AccessLevel.STRANGER)
    return call.services.access.person(call.person.id, scope.chat_id)


def _prompts(call: Call) -> list[OpenPrompt]:
    return [one for one in call.services.broker.open.values() if one.accepts(_person_in(call, one.to.scope))]


def _prompt(call: Call) -> OpenPrompt:
    if prompt := next((one for one in _prompts(call) if one.id == call.args[0]), None):
        return prompt
    raise UserError(PROMPT_OVER)


def _entry(call: Call, text: Text, scope: Scope, button: Json) -> list[Json]:
    link = kit.link_button(texts.OPEN_CHAT, chat_link(call.services.settings.tenant, scope.chat_id))
    return [kit.markdown(text), button if scope.chat_id == call.scope.chat_id else kit.row(button, link)]


def _section(title: Text, entries: list[list[Json]]) -> list[Json]:
    shown, rest = kit.first(entries, _LISTED)
    elements = [element for entry in shown for element in entry]
    return [kit.markdown(title(count=len(entries))), *elements, *map(kit.note, rest)] if entries else []


COMMANDS = (
    Command("tasks", AccessLevel.MEMBER, tasks, texts.HELP_TASKS),
    Command("tasks show", AccessLevel.MEMBER, show_prompt, texts.HELP_TASKS, "<id>", hidden=True),
    Command("tasks answer", AccessLevel.MEMBER, answer, texts.HELP_TASKS, "<id> [answer…]", hidden=True),
)
