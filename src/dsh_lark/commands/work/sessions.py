"""Earlier sessions, forks, parallel tasks and new scopes."""

from dataclasses import asdict, replace

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work.slots import Slots, family_of
from dsh_lark.cards import kit
from dsh_lark.cards.escape import without_mentions
from dsh_lark.commands.arguments import unquote
from dsh_lark.commands.basic.jobs import queue
from dsh_lark.commands.cards import moment
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import texts
from dsh_lark.commands.work.common import leaving_session, locate, places
from dsh_lark.commands.work.folders import check_folder
from dsh_lark.core.agent import Capability, SessionSpec
from dsh_lark.core.chat import AccessLevel, Address, Card, Json, Scope
from dsh_lark.core.redact import one_line, redact
from dsh_lark.core.text import UserError, clip, fold, join
from dsh_lark.lark.groups import chat_link, create_group
from dsh_lark.store.scopes import SessionRecord

_LISTED = 10
_RECENT_TURNS = 3
_MOST_AT_ONCE = 16
_LONGEST_GROUP_NAME = 60


async def resume(call: Call) -> Reply:
    store, wanted = call.services.store, fold(call.args[0][:100]).removeprefix("#")
    workspace = call.services.workspace(await call.chosen())
    if not wanted:
        return await _sessions_card(call, await store.sessions.current(call.scope, workspace))
    records = enumerate(await store.sessions.recent(call.scope, 100), 1)
    if not (record := next((one for number, one in records if wanted in (str(number), fold(one.id))), None)):
        raise UserError(texts.NO_SUCH_SESSION)
    if record.workspace != workspace:
        check_folder(call, record.workspace)
    async with leaving_session(call):
        if record.workspace != workspace:
            await call.choose(workspace=str(record.workspace))
        await store.sessions.choose(call.scope, record.workspace, SessionSpec(record.cwd, record.id))
    return texts.RESUMED(title=record.title, path=record.workspace)


async def fork(call: Call) -> Reply:
    sessions, workspace = call.services.store.sessions, call.services.workspace(await call.chosen())
    async with leaving_session(call):
        if not (current := await sessions.current(call.scope, workspace)):
            raise UserError(texts.NO_SESSION_YET)
        await sessions.choose(call.scope, workspace, replace(current, fork=True))
    return texts.FORKED


async def parallel(call: Call) -> Reply:
    services, chosen, slots = call.services, await call.chosen(), call.hook(Slots)
    family, task = family_of(call.scope, chosen), call.args[0]
    if (limit := await slots.limit(family)) <= len(slots.claims.on(family)):
        raise UserError(texts.NO_SLOT(limit=limit))
    place = await locate(call)
    branches = bool(place.origin) and place.folder == place.workspace
    if branches:
        source = replace(place, worktree=None, pending=False) if place.pending else place
        branches = await places(call).with_checkout(source, lambda own, _: own.has_files(place.within))
    root = await services.lark.say(Address(call.scope.chat), texts.PARALLEL_TASK(task=one_line(task, 200)))
    welcome = texts.PARALLEL_THREAD if branches else texts.PARALLEL_SHARES(path=place.folder)
    opened = await services.lark.say(Address(call.scope.chat, root.message_id, True), welcome)
    if not opened.thread_id:
        raise UserError(texts.NO_THREAD)
    to = Address(replace(call.scope.chat, thread_id=opened.thread_id), root.message_id, True)
    own = {"workspace": str(place.workspace), "parent": family.key, "full_access_for": None}
    await services.store.scopes.change(to.scope, **{**asdict(chosen), **own, "worktrees": branches or chosen.worktrees})
    if branches:
        await places(call).branch_off(place, to.scope)
    if current := await services.store.sessions.current(call.scope, place.workspace):
        await services.store.sessions.choose(to.scope, place.workspace, replace(current, fork=True))
    return await queue(replace(call, request=replace(call.request, to=to)))


async def concurrency(call: Call) -> Reply:
    family = family_of(call.scope, await call.chosen())
    if choice := call.args[0]:
        if choice != "default" and not 1 <= int(choice) <= _MOST_AT_ONCE:
            raise UserError(texts.BAD_CONCURRENCY(most=_MOST_AT_ONCE))
        await call.services.store.scopes.change(family, concurrency=None if choice == "default" else int(choice))
    return texts.CONCURRENCY(limit=await call.hook(Slots).limit(family))


async def isolation(call: Call) -> Reply:
    scopes = call.services.store.scopes
    if call.args[0]:
        await scopes.change(call.scope.chat, isolation=call.args[0])
    return texts.ISOLATIONS[(await scopes.settings(call.scope.chat)).isolation]


async def new_group(call: Call) -> Reply:
    services, name = call.services, without_mentions(redact(" ".join(unquote(call.args[0]).split())))
    if not 0 < len(name) <= _LONGEST_GROUP_NAME:
        raise UserError(texts.BAD_GROUP_NAME(limit=_LONGEST_GROUP_NAME))
    chat_id = await create_group(services.lark.api, name, call.person.id, call.request.key)
    await services.lark.say(Address(Scope(chat_id, True)), texts.GROUP_WELCOME(path=services.settings.workspace))
    done = texts.GROUP_CREATED(name=name)
    link = kit.link_button(texts.OPEN_CHAT, chat_link(services.settings.tenant, chat_id))
    return kit.card(kit.markdown(done), link, summary=done)


async def _sessions_card(call: Call, current: SessionSpec | None) -> Card:
    store = call.services.store
    if not (records := await store.sessions.recent(call.scope, _LISTED)):
        raise UserError(texts.NO_SESSION_YET)
    elements: list[Json] = []
    if turns := await store.jobs.recent_turns(call.scope, _RECENT_TURNS):
        said = [
            texts.EXCHANGE(task=one_line(turn.message.text, 100), answer=one_line(turn.answer, 200) or "…")
            for turn in reversed(turns)
        ]
        elements += [kit.panel(texts.RECENT, kit.markdown(join("\n\n", said)), expanded=True), kit.rule()]
    for number, record in enumerate(records, 1):
        elements += _session(number, record, bool(current and current.id == record.id and not current.fork))
    return kit.card(*elements, kit.note(texts.RESUME_HINT), title=texts.SESSIONS)


def _session(number: int, record: SessionRecord, is_current: bool) -> list[Json]:
    folder = clip(record.workspace.name, 60)
    line = texts.SESSION_LINE(number=number, title=record.title, time=moment(record.used_at), folder=folder)
    action = kit.note(texts.CURRENT) if is_current else kit.button(texts.RESUME, f"/resume {record.id}")
    return [kit.markdown(line), action]


COMMANDS = (
    Command("resume", AccessLevel.USER, resume, texts.HELP_RESUME, "[number]"),
    Command("fork", AccessLevel.USER, fork, texts.HELP_FORK, needs=Capability.FORK),
    Command("parallel", AccessLevel.USER, parallel, texts.HELP_PARALLEL, "<task…>"),
    Command("concurrency", AccessLevel.USER, concurrency, texts.HELP_CONCURRENCY, "[N|default]"),
    Command("isolation", AccessLevel.ADMIN, isolation, texts.HELP_ISOLATION, "[group|topic|member]"),
    Command("newg", AccessLevel.USER, new_group, texts.HELP_NEWG, "<name…>"),
)
