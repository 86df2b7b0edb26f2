"""Seeing what changed, and taking it back."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work import cards
from dsh_lark.bridge.work.places import Location
from dsh_lark.bridge.work.texts import CAVEATS
from dsh_lark.cards import kit
from dsh_lark.commands.arguments import unquote
from dsh_lark.commands.cards import outcome
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import texts
from dsh_lark.commands.work.common import history, locate, places, turns_since, unconfirmed
from dsh_lark.core.agent import Capability, SessionSpec
from dsh_lark.core.chat import AccessLevel, Card, Json
from dsh_lark.core.redact import one_line, redact
from dsh_lark.core.text import Text, UserError, clip, join
from dsh_lark.git import trees
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.checkpoints import Reversal
from dsh_lark.git.process import Git, as_bytes
from dsh_lark.git.texts import some
from dsh_lark.store.work import Checkpoint
from dsh_lark.system.files import decode

_SHOWN_FILES = 12
_SHOWN_LINES = 400
_PANEL_BYTES = 18_000
_OPEN_PANELS = 3


@dataclass(frozen=True, slots=True)
class Diff:
    card: Card
    patch: bytes = b""
    """The whole of it, if the card has no room for that."""


async def diff(call: Call) -> Reply:
    place = await locate(call)
    path = _path(place, call.args[0])

    def of_checkout(own: Checkout, original: Checkout) -> Diff:
        since = place.worktree.shared(own, original) if place.worktree else own.committed
        title = texts.NOT_MERGED if place.worktree else texts.NOT_COMMITTED
        return _render(own.git, since, own.working, path, title)

    if place.origin:
        return await _send(call, await places(call).with_checkout(place, of_checkout))
    turns = [turn for turn in await places(call).store.checkpoints(call.scope, place.cwd) if turn.changed_files]
    if not turns:
        return texts.NO_CHANGES
    first = turns[-1]
    shown = await history(call).with_trees(
        first, lambda stored: _render(stored.git, first.first_tree, stored.take().tree, path, texts.SINCE_FIRST)
    )
    return await _send(call, shown)


async def turn_diff(call: Call) -> Reply:
    turn = (await turns_since(call, await locate(call), call.args[0]))[-1]
    if not turn.changed_files:
        return texts.NO_CHANGES
    title = texts.OF_TURN(number=turn.job)
    shown = await history(call).with_trees(
        turn, lambda stored: _render(stored.git, turn.first_tree, turn.last_tree, "", title)
    )
    return await _send(call, shown)


async def undo(call: Call) -> Card:
    number, code = [*call.args, ""][:2]
    worker = call.worker
    async with worker.held():
        place = await locate(call)
        turns = await turns_since(call, place, number)
        oldest, wrote = turns[-1], [turn for turn in turns if turn.changed_files]
        steps = [(turn.first_tree, turn.last_tree) for turn in wrote if turn.top == wrote[0].top]
        reversal = Reversal("", (), ())
        if wrote:
            reversal = await history(call).with_trees(wrote[0], lambda stored: stored.reversal(steps))
        subject = ([turn.job for turn in turns], reversal.changes, reversal.clashes)
        preview, line = await _preview(call, turns, reversal), f"/undo {oldest.job}"
        if card := unconfirmed(code, subject, texts.UNDO_TITLE(number=oldest.job), *preview, line=line):
            return card
        if rewinds := _can_rewind(call, oldest):
            await worker.conversation.close()
        if reversal.changes:
            await history(call).with_trees(wrote[0], lambda stored: stored.revert(reversal))
        if rewinds:
            before = SessionSpec(place.cwd, oldest.session, fork=True, fork_mark=oldest.mark)
            await call.services.store.sessions.choose(call.scope, place.workspace, before if oldest.session else None)
        await places(call).store.forget_checkpoints(call.scope, place.cwd, oldest.at)
    done = texts.UNDONE(number=oldest.job, count=len(reversal.changes))
    return outcome(join("\n\n", [done, texts.REWOUND if rewinds else texts.NOT_REWOUND, *_clashes(reversal)]))


async def turn_undo(call: Call) -> Reply:
    await call.post(await undo(call))
    return None


async def _preview(call: Call, turns: Sequence[Checkpoint], reversal: Reversal) -> list[Json]:
    job = await call.services.store.jobs.one("number = ?", turns[-1].job)
    lines = [texts.QUOTE(text=one_line(job.message.text, 100))] if job and job.message.text else []
    if len(turns) > 1:
        lines.append(texts.LATER_TURNS(count=len(turns) - 1))
    lines.append(texts.WILL_REWIND if _can_rewind(call, turns[-1]) else texts.NOT_REWOUND)
    lines.append(texts.WILL_REVERT if reversal.changes else texts.NO_FILES_CHANGE)
    caveats = {turn.caveat: None for turn in turns if turn.changed_files or turn.caveat == "missing"}
    warnings = [*_clashes(reversal), *(CAVEATS[caveat] for caveat in caveats if caveat)]
    listed = [cards.listing(reversal.changes)] if reversal.changes else []
    return [kit.markdown(join("\n\n", lines)), *listed, *map(kit.markdown, warnings), kit.note(texts.NOT_IGNORED)]


def _clashes(reversal: Reversal) -> list[Text]:
    return [texts.CLASHES(paths=some(reversal.clashes))] if reversal.clashes else []


def _can_rewind(call: Call, turn: Checkpoint) -> bool:
    return not turn.session or (turn.mark is not None and Capability.FORK in call.services.adapter.capabilities)


def _path(place: Location, typed: str) -> str:
    """From the top of the repository. A path that a card showed counts too."""
    name = unquote(typed).replace("／", "/").replace("\\", "/")
    for prefix in (place.cwd.as_posix(), place.workspace.as_posix(), place.within):
        name = name.removeprefix(f"{prefix}/") if prefix else name
    name = posixpath.normpath(name)
    if name.split("/")[0] in ("", "..") or "\0" in name or len(name) > 1000:
        raise UserError(texts.OUTSIDE_WORKSPACE(path=clip(typed, 100)))
    return posixpath.normpath(posixpath.join(place.within, name)) if typed else ""


def _render(git: Git, old: str, new: str, path: str, title: Text) -> Diff:
    if not (changes := trees.compare(git, old, new, path)):
        raise UserError(texts.NO_CHANGES_IN(path=path) if path else texts.NO_CHANGES)
    panels, room = [], _PANEL_BYTES
    left_out = changes[_SHOWN_FILES:]
    for change in changes[:_SHOWN_FILES]:
        panel = _panel(git, old, new, change, len(changes) <= _OPEN_PANELS)
        if panel and kit.weight(panel) <= room:
            room -= kit.weight(panel)
            panels.append(panel)
        else:
            left_out.append(change)
    if not left_out:
        totals = [kit.markdown(cards.totals(changes))] * (len(changes) > 1)
        return Diff(kit.card(*totals, *panels, title=title))
    card = kit.card(cards.listing(changes, room=8000), *panels, kit.note(texts.IN_PATCH), title=title)
    return Diff(card, as_bytes(redact(trees.patch(git, old, new, path))))


def _panel(git: Git, old: str, new: str, change: trees.Change, expanded: bool) -> Json | None:
    """None for a file with too many changes to show."""
    if change.added + change.removed > _SHOWN_LINES:
        return None
    _, mark, hunks = trees.patch(git, old, new, change.path).partition("\n@@")
    if len(hunks) > _PANEL_BYTES:
        return None
    text = decode(as_bytes(mark[1:] + hunks)) if hunks else None
    body = kit.code_block(text, "diff") if text else kit.note(texts.NOT_TEXT)
    return kit.panel(cards.file_line(change), body, expanded=expanded)


async def _send(call: Call, shown: Diff) -> Reply:
    await call.post(shown.card)
    if shown.patch:
        await call.services.lark.send_file(call.request.to, "changes.patch", shown.patch)
    return None


COMMANDS = (
    Command("diff", AccessLevel.MEMBER, diff, texts.HELP_DIFF, "[path…]"),
    Command("undo", AccessLevel.USER, undo, texts.HELP_UNDO, "[N] [code]", aliases=("撤销",)),
    # A reply to a click replaces its card, so the buttons under an answer post theirs.
    Command("turn diff", AccessLevel.MEMBER, turn_diff, texts.HELP_DIFF, "<N>", hidden=True),
    Command("turn undo", AccessLevel.USER, turn_undo, texts.HELP_UNDO, "<N>", hidden=True),
)
