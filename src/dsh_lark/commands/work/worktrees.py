"""Showing, switching and cleaning worktrees."""

from functools import partial

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work import messages as work_messages
from dsh_lark.bridge.work.places import Place
from dsh_lark.cards import kit
from dsh_lark.cards.messages import MORE
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import messages
from dsh_lark.commands.work.common import leaving_session, locate, places
from dsh_lark.core.chat import Card, Json, Role
from dsh_lark.core.text import Text, UserError, clip, join
from dsh_lark.store.work import WorktreeRecord

_LISTED = 15


async def show(call: Call) -> Reply:
    place, records = await locate(call), await _visible(call)
    lines = [_line(call, record, await _state(call, record)) for record in records[:_LISTED]]
    switch = (messages.WORK_IN_PLACE, "/worktree off") if place.worktree else (messages.USE_WORKTREE, "/worktree on")
    buttons = [kit.button(*switch)] * bool(place.origin) + [kit.button(messages.CLEAN, "/worktree clean")] * bool(lines)
    controls = [kit.row(*buttons), kit.note(messages.WORKTREE_HINT)] if buttons else []
    return _card(_where(place), lines, len(records), *controls)


async def switch(call: Call, *, on: bool) -> Reply:
    async with leaving_session(call):
        await call.choose(worktrees=on)
    return join(" ", [_where(await locate(call)), messages.FILES_STAY])


async def clean(call: Call) -> Reply:
    outcomes = [(record, await _clean(call, record)) for record in await _visible(call)]
    removed = sum(state is messages.REMOVED for _, state in outcomes)
    lines = [_line(call, record, state) for record, state in outcomes[:_LISTED]]
    return _card(messages.CLEANED(removed=removed, kept=len(outcomes) - removed), lines, len(outcomes))


async def _clean(call: Call, record: WorktreeRecord) -> Text:
    worktree, worker = places(call).worktree_of(record), call.scopes.worker(record.scope)
    if worker.running or worker.queue:
        return messages.IN_USE
    try:
        async with worker.held():
            if (session := worker.conversation.session) and await session.has_background_work():
                return messages.IN_USE
            if (state := await _state(call, record)) is not messages.ALL_MERGED:
                return state
            await worker.conversation.close()
            await places(call).exclusively(record.origin, worktree.remove)
            await places(call).store.remove_worktree(record)
            await places(call).store.forget_checkpoints(record.scope, worktree.path)
    except UserError as error:
        return error.text
    return messages.REMOVED


async def _state(call: Call, record: WorktreeRecord) -> Text:
    is_merged = partial(places(call).worktree_of(record).is_merged, places(call).scratch)
    try:
        return messages.ALL_MERGED if await places(call).exclusively(record.origin, is_merged) else messages.UNMERGED
    except UserError as error:
        return error.text


async def _visible(call: Call) -> list[WorktreeRecord]:
    """This chat's, or everyone's in an admin's direct chat."""
    everywhere = call.person.role is Role.ADMIN and not call.scope.is_group
    records = await places(call).store.worktrees()
    shown = [record for record in records if everywhere or record.scope.chat_id == call.scope.chat_id]
    return sorted(shown, key=lambda record: record.scope != call.scope)


def _where(place: Place) -> Text:
    if place.pending:
        return messages.WORKTREE_PENDING(path=place.workspace)
    if place.worktree:
        return messages.WORKTREE_HERE(path=place.cwd, branch=place.worktree.branch)
    return join(" ", place.notices) if place.notices else work_messages.IN_PLACE(path=place.workspace)


def _line(call: Call, record: WorktreeRecord, state: Text) -> Text:
    branch = places(call).worktree_of(record).branch
    return messages.WORKTREE_LINE(branch=branch, origin=clip(str(record.origin), 100), state=state)


def _card(lead: Text, lines: list[Text], count: int, *controls: Json) -> Card:
    rest = [MORE(count=count - len(lines))] if count > len(lines) else []
    return kit.card(kit.markdown(join("\n\n", [lead, *lines, *rest])), *controls, title=messages.WORKTREES)


COMMANDS = (
    Command("worktree", Role.USER, show, messages.HELP_WORKTREE, aliases=("worktree list",)),
    Command("worktree on", Role.USER, partial(switch, on=True), messages.HELP_WORKTREE_ON),
    Command("worktree off", Role.USER, partial(switch, on=False), messages.HELP_WORKTREE_OFF),
    Command("worktree clean", Role.USER, clean, messages.HELP_WORKTREE_CLEAN),
)
