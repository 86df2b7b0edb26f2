"""The state of a conversation, what it has cost, and dsh's own commands for it."""

import time
from datetime import date, timedelta
from pathlib import Path

import anyio

from dsh_lark.bridge.manage.meter import Meter
from dsh_lark.bridge.manage.routes import Routes
from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.turns import AGENT_COMMAND, permission_for
from dsh_lark.bridge.worker import UNPROMPTED
from dsh_lark.cards import kit
from dsh_lark.commands.basic.texts import NOT_YOURS
from dsh_lark.commands.manage.models import describe
from dsh_lark.commands.manage.texts import status as texts
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.commands.work.common import locate
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import AccessLevel, Json
from dsh_lark.core.text import Text, UserError, duration, fold, join
from dsh_lark.dsh.sandbox import try_sandbox
from dsh_lark.dsh.texts import SANDBOX_UNKNOWN
from dsh_lark.git.repository import find_top, repository_at

_DAYS, _MOST_DAYS = 14, 30
"""The ledger drops an archived turn's row after 30 days."""


async def status(call: Call) -> Reply:
    services, chosen, worker = call.services, await call.chosen(), call.worker
    workspace, connection = services.workspace(chosen), services.connection
    running, queued = worker.running, len(worker.queue)
    spec = await services.store.sessions.current(call.scope, workspace)
    session = spec.id if spec and not spec.fork else ""
    used, size = await call.hook(Meter).usage.context(session)
    role = await call.hook(Routes).role(chosen)
    link = texts.CONNECTED if connection.is_open else texts.RECONNECTING
    facts = texts.STATUS(
        workspace=workspace,
        branch=await _branch(call),
        model=await describe(call),
        role=role.name if role else chosen.role or texts.NONE,
        permission=permission_for(chosen, call.person),
        sandbox=await _sandbox(call),
        session=session or texts.NO_SESSION,
        context=_context((running and running.run.state.context_tokens) or used, size),
        queue=(texts.RUNNING(number=running.job.number, queued=queued) if running else texts.IDLE(queued=queued)),
        connection=link(age=duration(max(0, time.time() - connection.last_frame_at))),
    )
    return kit.card(
        kit.markdown(facts),
        kit.button(texts.REFRESH, "/status"),
        kit.note(texts.AS_OF(time=time.strftime("%H:%M:%S"))),
        title=texts.STATUS_TITLE,
    )


async def usage(call: Call) -> Reply:
    count, meter = int(call.args[0] or _DAYS), call.hook(Meter)
    if not 0 < count <= _MOST_DAYS:
        raise UserError(texts.DAYS_RANGE(most=_MOST_DAYS))
    days = [date.today() - timedelta(days=ago) for ago in reversed(range(count))]
    spent = await meter.usage.by_day(time.mktime(days[0].timetuple()), "" if call.oversees else call.scope.chat.key)
    tokens = (texts.TOKENS_EVERYWHERE if call.oversees else texts.TOKENS_HERE)(
        days=count,
        input=f"{sum(day[0] for day in spent.values()):,}",
        output=f"{sum(day[1] for day in spent.values()):,}",
    )
    calls, quota = await meter.tally(), call.services.settings.monthly_quota
    lines = [(texts.CALLS_OF if quota else texts.CALLS)(calls=f"{calls:,}", quota=f"{quota:,}")]
    if (factor := call.services.lark.quota_slowdown) > 1:
        lines.append(texts.SLOWED_DOWN(factor=factor))
    chart = _chart({f"{day:%m-%d}": sum(spent.get(day.isoformat(), ())) for day in days})
    return kit.card(kit.markdown(tokens), chart, kit.markdown(join("  \n", lines)), title=texts.USAGE_TITLE)


async def compact(call: Call) -> Reply:
    await call.start_turn("/compact", AGENT_COMMAND)
    return None


async def goal(call: Call) -> Reply:
    """A goal's rounds follow each other with no gap, so a queued `pause` or `clear` would wait for them all."""
    text, running = call.args[0], call.worker.running
    if fold(text) in ("pause", "clear"):
        text = fold(text)
        if running and (running.job.message.kind == UNPROMPTED or running.job.message.text.startswith("/goal ")):
            if not call.person.controls(running.job.message.sender):
                raise UserError(NOT_YOURS)
            running.run.cut("stopped")
            if text == "pause":
                return texts.GOAL_PAUSED
    await call.start_turn(f"/goal {text}".strip(), AGENT_COMMAND)
    return None


async def _sandbox(call: Call) -> Text:
    if permission_for(await call.chosen(), call.person) == "full":
        return texts.SANDBOX_LIFTED
    if await call.services.adapter.sandbox() == "unknown":
        return SANDBOX_UNKNOWN
    return try_sandbox().text


async def _branch(call: Call) -> Text | str:
    try:
        place = await locate(call)
        return await anyio.to_thread.run_sync(_branch_at, place.folder if place.pending else place.top)
    except (UserError, OSError):
        return texts.UNKNOWN


def _branch_at(folder: Path) -> Text | str:
    if not (top := find_top(folder)):
        return texts.NONE
    git = repository_at(top).refs()[0]
    return git.lookup("symbolic-ref", "--quiet", "--short", "HEAD") or git.line("rev-parse", "--short", "HEAD")


def _context(used: int, size: int) -> Text:
    if used and size:
        return texts.CONTEXT_OF(used=f"{used:,}", size=f"{size:,}", share=f"{used / size:.0%}")
    return texts.CONTEXT(used=f"{used:,}") if used else texts.NONE


def _chart(tokens: dict[str, int]) -> Json:
    values = [{"day": day, "tokens": count} for day, count in tokens.items()]
    spec = {"type": "bar", "data": {"values": values}, "xField": "day", "yField": "tokens"}
    return {"tag": "chart", "aspect_ratio": "16:9", "chart_spec": spec}


SECTION = Section(
    texts.SECTION,
    (
        Command("status", AccessLevel.MEMBER, status, texts.HELP_STATUS, aliases=("状态",)),
        Command("usage", AccessLevel.USER, usage, texts.HELP_USAGE, "[N]", aliases=("用量",)),
        Command("compact", AccessLevel.USER, compact, texts.HELP_COMPACT, needs=Capability.COMMANDS),
        Command("goal", AccessLevel.USER, goal, texts.HELP_GOAL, "[objective…]", needs=Capability.COMMANDS),
    ),
)
