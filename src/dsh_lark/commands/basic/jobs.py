"""The queue and the ledger."""

from dataclasses import replace

from dsh_lark.bridge import texts as bridge_texts
from dsh_lark.bridge import waiting
from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.worker import UNPROMPTED
from dsh_lark.cards import kit
from dsh_lark.cards.run import part
from dsh_lark.cards.texts import ENDINGS
from dsh_lark.commands.basic import texts
from dsh_lark.commands.cards import moment
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.core.chat import AccessLevel
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, UserError, join
from dsh_lark.run.delivery import send_document, split
from dsh_lark.store.jobs import Job

_LISTED = 10
_CONTINUE = "Your last turn was cut short. Check what was already done, then carry on from there. The task was:\n\n"


def state_of(job: Job) -> Text:
    return {**ENDINGS, **texts.STATES}[job.outcome if job.state == "done" else job.state]


def job_line(job: Job) -> Text:
    text = one_line(job.message.text, 60) or f"[{job.message.kind}]"
    return texts.JOB_LINE(number=job.number, state=state_of(job), time=moment(job.message.created_at), text=text)


async def queue(call: Call) -> Reply:
    if text := call.args[0]:
        key, typed = f"{call.request.key}:turn", call.request.message
        await (
            call.scopes.enqueue(Job(key, replace(typed, text=text), call.request.to))
            if typed
            else call.start_turn(text)
        )
        return None
    elements = []
    for waiter in call.worker.queue:
        elements.append(kit.markdown(job_line(waiter.job)))
        if not waiter.steers:
            elements.append(kit.button(bridge_texts.CANCEL, f"/jobs cancel {waiter.job.number}"))
    return kit.card(*elements, title=texts.QUEUE_TITLE) if elements else texts.QUEUE_EMPTY


async def list_jobs(call: Call) -> Reply:
    condition = "scope = ? AND outcome NOT IN ('command', 'reply') AND id != ? "
    condition += "AND (is_turn OR json_extract(message, '$.text') NOT LIKE '/%')"
    jobs = await call.services.store.jobs.where(
        f"{condition} ORDER BY number DESC LIMIT ?", call.scope.key, call.request.key, _LISTED
    )
    if not jobs:
        return texts.NO_JOBS
    return kit.card(kit.markdown(join("\n\n", map(job_line, jobs))), kit.note(texts.JOBS_HINT), title=texts.JOBS_TITLE)


async def show(call: Call) -> Reply:
    job = await _find(call)
    if job.to.scope.chat_id != call.scope.chat_id and call.scope.is_group:
        raise UserError(texts.NO_SUCH_JOB(number=job.number))
    if not job.answer:
        return texts.NO_ANSWER(number=job.number, state=state_of(job), reason=job.reason or "")
    pages, floods = split(job.answer)
    if floods or len(pages) != 1:
        await send_document(call.services.lark, call.request.to, f"answer-{job.number}.md", job.answer)
    else:
        await call.post(part(pages[0], 1, 1))
    return None


async def retry(call: Call) -> Reply:
    return await _again(call, from_start=True)


async def resume(call: Call) -> Reply:
    return await _again(call, from_start=False)


async def run_held(call: Call) -> Reply:
    job = await _find(call)
    if not await call.services.store.jobs.update(job, only_if="held", state="queued"):
        raise UserError(texts.NOT_WAITING(number=job.number))
    try:
        call.scopes.submit(job)
    except UserError:
        await call.services.store.jobs.update(job, state="held")
        raise
    return texts.STARTED


async def cancel(call: Call) -> Reply:
    job = await _find(call)
    services, worker, reason = call.services, call.scopes.worker(job.to.scope), bridge_texts.CANCELLED
    if waiter := next((waiter for waiter in worker.queue if waiter.job.id == job.id and not waiter.steers), None):
        await worker.cancel(waiter, reason)
    elif job.state in ("held", "kept") and await services.store.jobs.update(
        job, only_if=job.state, state="done", outcome="cancelled"
    ):
        services.spawn("card_not_closed", lambda: waiting.close(services, job, reason))
    else:
        raise UserError(texts.NOT_WAITING(number=job.number))
    return reason


async def _find(call: Call) -> Job:
    job = await call.services.store.jobs.one("number = ? AND outcome NOT IN ('command', 'reply')", int(call.args[0]))
    if not job:
        raise UserError(texts.NO_SUCH_JOB(number=call.args[0]))
    if not call.services.access.person(call.person.id, job.to.scope.chat_id).controls(job.message.sender):
        raise UserError(texts.NOT_YOURS)
    if job.message.kind == "archived":
        raise UserError(texts.ARCHIVED(number=job.number))
    return job


async def _again(call: Call, *, from_start: bool) -> Reply:
    """It runs on the rights of the person who first asked, and only once for each ending."""
    job = await _find(call)
    if job.state not in ("done", "answered") or not job.is_turn:
        raise UserError(texts.NOT_ENDED(number=job.number))
    follow_ups = await call.services.store.jobs.joined(job.id, "steered")
    message = replace(job.message, text="\n\n".join(part.message.text for part in (job, *follow_ups)))
    if not from_start or message.kind == UNPROMPTED:
        message = replace(
            message, text=_CONTINUE + message.text.removeprefix(_CONTINUE), kind="text", attachments=(), parent_id=""
        )
    again = Job(f"again-{job.number}-{job.message.id}", message, job.to)
    await call.scopes.enqueue(again)
    return texts.STARTED if again.number else texts.ALREADY_AGAIN(number=job.number)


SECTION = Section(
    texts.JOBS_SECTION,
    (
        Command("queue", AccessLevel.MEMBER, queue, texts.HELP_QUEUE, "[text…]"),
        Command("jobs", AccessLevel.MEMBER, list_jobs, texts.HELP_JOBS),
        Command("jobs show", AccessLevel.MEMBER, show, texts.HELP_JOBS_SHOW, "<N>"),
        Command("jobs retry", AccessLevel.MEMBER, retry, texts.HELP_JOBS_RETRY, "<N>"),
        Command("jobs continue", AccessLevel.MEMBER, resume, texts.HELP_JOBS_CONTINUE, "<N>"),
        Command("jobs run", AccessLevel.MEMBER, run_held, texts.HELP_JOBS_RUN, "<N>"),
        Command("jobs cancel", AccessLevel.MEMBER, cancel, texts.HELP_JOBS_CANCEL, "<N>"),
    ),
)
