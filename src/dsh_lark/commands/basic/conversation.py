"""Help, and the commands that start, stop and shape a conversation."""

from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands.basic import texts
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.core.chat import AccessLevel, Json
from dsh_lark.core.text import UserError, clip, duration, fold, join


async def show_help(call: Call) -> Reply:
    topic = fold(call.args[0]).lstrip("/")
    panels: list[Json] = []
    for section in call.table:
        lines = [
            texts.HELP_LINE(usage=command.usage, help=command.help)
            for command in section.commands
            if command.level <= call.person.level
            and not command.hidden
            and topic in ("", command.name.split()[0], *command.aliases)
        ]
        if lines:
            panels.append(kit.panel(section.title, kit.markdown(join("\n", lines)), expanded=bool(topic) or not panels))
    if not panels:
        raise UserError(texts.NO_SUCH_HELP(name=clip(topic, 40)))
    return kit.card(*[kit.markdown(texts.HELP_INTRO)] * (not topic), *panels, title=texts.HELP_TITLE)


async def new_session(call: Call) -> Reply:
    worker = call.worker
    if worker.running and not call.person.controls(worker.running.job.message.sender):
        raise UserError(texts.NOT_YOURS)
    async with worker.held(stop=True):
        await worker.conversation.close()
        await call.services.store.sessions.choose(call.scope, call.services.workspace(await call.chosen()), None)
    return texts.NEW_SESSION


async def stop(call: Call) -> Reply:
    number, worker = call.args[0], call.worker
    turns = [other.running for other in call.scopes.workers.values()] if number else [worker.running]
    turn = next((turn for turn in turns if turn and number in ("", str(turn.job.number))), None)
    session = worker.conversation.session
    in_background = not number and not turn and session and await session.has_background_work()
    if not (turn := turn or (worker.turn if in_background else None)):
        return texts.NOTHING_RUNNING
    owners = await session.background_owners() if in_background and session else ()
    if not all(map(call.person.controls, owners or [turn.job.message.sender])):
        raise UserError(texts.NOT_YOURS)
    # Only the platform's own times can be compared with each other.
    if turn.job.message.id == turn.job.id and call.request.sent_at < turn.job.message.created_at:
        raise UserError(texts.STOP_TOO_OLD)
    if in_background:
        async with worker.held(stop=True):
            await worker.conversation.halt()
    else:
        turn.run.cut("stopped")
    return texts.STOPPED


async def density(call: Call) -> Reply:
    if call.args[0]:
        await call.choose(density=call.args[0])
    return texts.DENSITY(density=(await call.chosen()).density)


async def timeout(call: Call) -> Reply:
    if choice := call.args[0]:
        await call.choose(timeout_ms=None if choice == "default" else 0 if choice == "off" else int(choice) * 60_000)
    limit = call.services.timeout_ms(await call.chosen())
    return texts.TIMEOUT(time=duration(limit / 1000)) if limit else texts.NO_TIMEOUT


SECTION = Section(
    texts.CONVERSATION,
    (
        Command("help", AccessLevel.MEMBER, show_help, texts.HELP_HELP, "[command]", aliases=("帮助",)),
        Command("new", AccessLevel.USER, new_session, texts.HELP_NEW, aliases=("reset", "新会话")),
        Command("stop", AccessLevel.MEMBER, stop, texts.HELP_STOP, "[N]", aliases=("停止",)),
        Command("density", AccessLevel.USER, density, texts.HELP_DENSITY, "[compact|standard|detailed]"),
        Command("timeout", AccessLevel.USER, timeout, texts.HELP_TIMEOUT, "[N|off|default]"),
    ),
)
