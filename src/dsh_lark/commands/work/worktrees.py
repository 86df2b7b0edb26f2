"""Showing, switching and cleaning worktrees."""

from functools import partial

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work import texts as work_texts
from dsh_lark.bridge.work.places import Location
from dsh_lark.bridge.work.retirement import Retirement
from dsh_lark.cards import kit
from dsh_lark.commands.cards import outcome
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import texts
from dsh_lark.commands.work.common import leaving_session, locate, places, unconfirmed
from dsh_lark.core.chat import AccessLevel, Card, Json, Scope
from dsh_lark.core.text import Text, UserError, clip, fold, join
from dsh_lark.git.texts import some
from dsh_lark.store.work import WorktreeRecord

_LISTED = 15
_CLEANED_AT_ONCE = 8


async def show(call: Call) -> Reply:
    place, (records, rest) = await locate(call), kit.first(await _visible(call), _LISTED)
    lines = [_line(call, record, _state(await call.hook(Retirement).inspect(record))) for record in records]
    switch = (texts.WORK_IN_PLACE, "/worktree off") if place.worktree else (texts.USE_WORKTREE, "/worktree on")
    buttons = [kit.button(*switch)] * bool(place.origin) + [kit.button(texts.CLEAN, "/worktree clean")] * bool(lines)
    controls = [kit.row(*buttons), kit.note(texts.WORKTREE_HINT)] if buttons else []
    return _card([_where(place), *lines, *rest], *controls)


async def switch(call: Call, *, on: bool) -> Reply:
    has_members = places(call).has_members(call.scope)
    if has_members and not on and call.person.level is not AccessLevel.ADMIN:
        raise UserError(texts.ADMIN_OPENS_FOLDER)
    workspace = call.services.workspace(await call.chosen())
    async with leaving_session(call):
        await call.choose(worktrees=on, shared_folder=str(workspace) if has_members and not on else "")
    return join(" ", [_where(await locate(call)), texts.FILES_STAY])


async def share(call: Call) -> Reply:
    chat = Scope(fold(call.args[0]), True) if call.args[0] else call.scope.chat
    if not places(call).has_members(chat):
        raise UserError(texts.NOT_A_MEMBERS_GROUP)
    scopes = call.services.store.scopes
    workspace = call.services.workspace(await scopes.settings(chat))
    await scopes.change_for_all(chat, shared_folder=str(workspace))
    await call.audit("set", f"shared {workspace}")
    return outcome(texts.SHARED(path=workspace))


async def clean(call: Call) -> Reply:
    found = {record: await call.hook(Retirement).inspect(record) for record in await _visible(call)}
    if going := {record: state for record, state in found.items() if not isinstance(state, Text)}:
        # Those with something to lose come first, and only as many go as the card can show.
        shown = sorted(going.items(), key=lambda entry: not entry[1])[:_CLEANED_AT_ONCE]
        lines = [_line(call, record, _losing(ignored)) for record, ignored in shown]
        later = [texts.CLEAN_LATER(count=len(going) - len(shown))] * (len(going) > len(shown))
        body = kit.markdown(join("\n\n", [*lines, *later]))
        if card := unconfirmed(call.args[0], shown, texts.CLEAN_TITLE, body, line="/worktree clean"):
            return card
        found |= {record: await call.hook(Retirement).remove(record, ignored) for record, ignored in shown}
    removed = sum(state is work_texts.REMOVED for state in found.values())
    listed, rest = kit.first(list(found.items()), _LISTED)
    lines = [_line(call, record, _state(state)) for record, state in listed]
    return _card([texts.CLEANED(removed=removed, kept=len(found) - removed), *lines, *rest])


async def _visible(call: Call) -> list[WorktreeRecord]:
    records = await places(call).store.worktrees()
    shown = [record for record in records if call.oversees or record.scope.chat_id == call.scope.chat_id]
    return sorted(shown, key=lambda record: record.scope != call.scope)


def _state(found: list[str] | Text) -> Text:
    return found if isinstance(found, Text) else texts.ALL_MERGED


def _losing(ignored: list[str]) -> Text:
    shallow_first = sorted(ignored, key=lambda path: path.rstrip("/").count("/"))
    return texts.LOSES_IGNORED(paths=some(shallow_first)) if ignored else texts.ALL_MERGED


def _where(place: Location) -> Text:
    if place.pending:
        return texts.WORKTREE_PENDING(path=place.workspace)
    if place.worktree:
        return texts.WORKTREE_HERE(path=place.cwd, branch=place.worktree.branch)
    if place.folder != place.workspace:
        return work_texts.GROUP_FOLDER(path=place.workspace, folder=place.folder)
    return join(" ", place.notices) if place.notices else work_texts.IN_PLACE(path=place.workspace)


def _line(call: Call, record: WorktreeRecord, state: Text) -> Text:
    branch = places(call).worktree_of(record).branch
    return texts.WORKTREE_LINE(branch=branch, origin=clip(str(record.origin), 100), state=state)


def _card(lines: list[Text], *controls: Json) -> Card:
    return kit.card(kit.markdown(join("\n\n", lines)), *controls, title=texts.WORKTREES)


COMMANDS = (
    Command("worktree", AccessLevel.USER, show, texts.HELP_WORKTREE, aliases=("worktree list",)),
    Command("worktree on", AccessLevel.USER, partial(switch, on=True), texts.HELP_WORKTREE_ON),
    Command("worktree off", AccessLevel.USER, partial(switch, on=False), texts.HELP_WORKTREE_OFF),
    Command("worktree share", AccessLevel.ADMIN, share, texts.HELP_WORKTREE_SHARE, "[chat]"),
    Command("worktree clean", AccessLevel.USER, clean, texts.HELP_WORKTREE_CLEAN, "[code]"),
)
