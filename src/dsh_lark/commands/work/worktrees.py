"""Showing, switching and cleaning worktrees."""

from functools import partial

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work import messages as work_messages
from dsh_lark.bridge.work.places import Place
from dsh_lark.cards import kit
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import messages
from dsh_lark.commands.work.common import leaving_session, locate, places, unconfirmed
from dsh_lark.core.chat import Card, Json, Role
from dsh_lark.core.text import Text, UserError, clip, join
from dsh_lark.store.work import WorktreeRecord
from dsh_lark.workspace.messages import some

_LISTED = 15
_CLEANED_AT_ONCE = 8


async def show(call: Call) -> Reply:
    place, (records, rest) = await locate(call), kit.first(await _visible(call), _LISTED)
    lines = [_line(call, record, _state(await _inspect(call, record))) for record in records]
    switch = (messages.WORK_IN_PLACE, "/worktree off") if place.worktree else (messages.USE_WORKTREE, "/worktree on")
    buttons = [kit.button(*switch)] * bool(place.origin) + [kit.button(messages.CLEAN, "/worktree clean")] * bool(lines)
    controls = [kit.row(*buttons), kit.note(messages.WORKTREE_HINT)] if buttons else []
    return _card([_where(place), *lines, *rest], *controls)


async def switch(call: Call, *, on: bool) -> Reply:
    async with leaving_session(call):
        await call.choose(worktrees=on)
    return join(" ", [_where(await locate(call)), messages.FILES_STAY])


async def clean(call: Call) -> Reply:
    found = {record: await _inspect(call, record) for record in await _visible(call)}
    if going := {record: state for record, state in found.items() if not isinstance(state, Text)}:
        # Those with something to lose come first, and only as many go as the card can show.
        shown = sorted(going.items(), key=lambda entry: not entry[1])[:_CLEANED_AT_ONCE]
        lines = [_line(call, record, _losing(ignored)) for record, ignored in shown]
        later = [messages.CLEAN_LATER(count=len(going) - len(shown))] * (len(going) > len(shown))
        body = kit.markdown(join("\n\n", [*lines, *later]))
        if card := unconfirmed(call.args[0], shown, messages.CLEAN_TITLE, body, line="/worktree clean"):
            return card
        found |= {record: await _remove(call, record, ignored) for record, ignored in shown}
    removed = sum(state is messages.REMOVED for state in found.values())
    listed, rest = kit.first(list(found.items()), _LISTED)
    lines = [_line(call, record, _state(state)) for record, state in listed]
    return _card([messages.CLEANED(removed=removed, kept=len(found) - removed), *lines, *rest])


async def _remove(call: Call, record: WorktreeRecord, agreed: list[str]) -> Text:
    worktree, worker = places(call).worktree_of(record), call.scopes.worker(record.scope)
    try:
        async with worker.held():
            if (state := await _inspect(call, record)) != agreed:
                return state if isinstance(state, Text) else messages.IN_USE
            await worker.conversation.close()
            await places(call).exclusively(record.origin, worktree.remove)
            await places(call).store.remove_worktree(record)
            await places(call).store.forget_checkpoints(record.scope, worktree.path)
    except UserError as error:
        return error.text
    return messages.REMOVED


async def _inspect(call: Call, record: WorktreeRecord) -> list[str] | Text:
    """The ignored paths that would go with it, or why it has to stay."""
    leftovers = partial(places(call).worktree_of(record).leftovers, places(call).scratch)
    try:
        if worker := call.scopes.workers.get(record.scope):
            session = worker.conversation.session
            if worker.running or worker.queue or (session and await session.has_background_work()):
                return messages.IN_USE
        ignored = await places(call).exclusively(record.origin, leftovers)
    except UserError as error:
        return error.text
    return messages.UNMERGED if ignored is None else ignored


async def _visible(call: Call) -> list[WorktreeRecord]:
    records = await places(call).store.worktrees()
    shown = [record for record in records if call.oversees or record.scope.chat_id == call.scope.chat_id]
    return sorted(shown, key=lambda record: record.scope != call.scope)


def _state(found: list[str] | Text) -> Text:
    return found if isinstance(found, Text) else messages.ALL_MERGED


def _losing(ignored: list[str]) -> Text:
    shallow_first = sorted(ignored, key=lambda path: path.rstrip("/").count("/"))
    return messages.LOSES_IGNORED(paths=some(shallow_first)) if ignored else messages.ALL_MERGED


def _where(place: Place) -> Text:
    if place.pending:
        return messages.WORKTREE_PENDING(path=place.workspace)
    if place.worktree:
        return messages.WORKTREE_HERE(path=place.cwd, branch=place.worktree.branch)
    return join(" ", place.notices) if place.notices else work_messages.IN_PLACE(path=place.workspace)


def _line(call: Call, record: WorktreeRecord, state: Text) -> Text:
    branch = places(call).worktree_of(record).branch
    return messages.WORKTREE_LINE(branch=branch, origin=clip(str(record.origin), 100), state=state)


def _card(lines: list[Text], *controls: Json) -> Card:
    return kit.card(kit.markdown(join("\n\n", lines)), *controls, title=messages.WORKTREES)


COMMANDS = (
    Command("worktree", Role.USER, show, messages.HELP_WORKTREE, aliases=("worktree list",)),
    Command("worktree on", Role.USER, partial(switch, on=True), messages.HELP_WORKTREE_ON),
    Command("worktree off", Role.USER, partial(switch, on=False), messages.HELP_WORKTREE_OFF),
    Command("worktree clean", Role.USER, clean, messages.HELP_WORKTREE_CLEAN, "[code]"),
)
