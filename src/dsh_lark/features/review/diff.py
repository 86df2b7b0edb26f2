"""Seeing what changed."""

import posixpath
from dataclasses import dataclass

from dsh_lark.cards import kit
from dsh_lark.core.chat import Card
from dsh_lark.core.redact import MASK, redact
from dsh_lark.core.text import Text, UserError, clip
from dsh_lark.extension import Call, Reply
from dsh_lark.extension.arguments import unquote
from dsh_lark.features.review import cards, texts
from dsh_lark.features.review.history import History
from dsh_lark.features.workspaces import Location, Locator
from dsh_lark.git import trees
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.checkpoints import Checkpoints
from dsh_lark.git.process import Git, as_bytes
from dsh_lark.lark.client import Lark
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


@dataclass(frozen=True, slots=True)
class DiffCommands:
    locator: Locator
    history: History
    lark: Lark

    async def diff(self, call: Call) -> Reply:
        place = await self.locator.of(call)
        path = _path(place, call.args[0])

        def of_checkout(own: Checkout, original: Checkout) -> Diff:
            since = place.worktree.shared(own, original) if place.worktree else own.committed
            title = texts.NOT_MERGED if place.worktree else texts.NOT_COMMITTED
            return _render(own.git, since, own.working, path, title)

        if place.origin:
            return await self._send(call, await self.locator.with_checkout(place, of_checkout))
        if not (turns := await self.history.turns_that_wrote(call.scope, place)):
            return texts.NO_CHANGES

        def since_first(stored: Checkpoints) -> Diff:
            return _render(stored.git, *stored.since(turns[-1].first_tree), path, texts.SINCE_FIRST)

        return await self._send(call, await self.history.with_trees(turns[-1], since_first))

    async def turn_diff(self, call: Call) -> Reply:
        turn = (await self.history.turns_since(call.scope, await self.locator.of(call), call.args[0]))[-1]
        if not turn.changed_files:
            return texts.NO_CHANGES

        def of_turn(stored: Checkpoints) -> Diff:
            return _render(stored.git, turn.first_tree, turn.last_tree, "", texts.OF_TURN(number=turn.job))

        return await self._send(call, await self.history.with_trees(turn, of_turn))

    async def _send(self, call: Call, shown: Diff) -> Reply:
        await call.post(shown.card)
        if shown.patch:
            await self.lark.send_file(call.request.to, "changes.patch", shown.patch)
        return None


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
    panels, room, is_masked = [], _PANEL_BYTES, False
    left_out = changes[_SHOWN_FILES:]
    for change in changes[:_SHOWN_FILES]:
        text = _hunks(git, old, new, change)
        body = kit.code_block(text, "diff") if text else kit.note(texts.NOT_TEXT)
        panel = kit.panel(cards.file_line(change), body, expanded=len(changes) <= _OPEN_PANELS)
        if text is not None and kit.weight(panel) <= room:
            is_masked = is_masked or redact(text) != text
            room -= kit.weight(panel)
            panels.append(panel)
        else:
            left_out.append(change)
    masked = kit.note(texts.MASKED(mask=MASK)) if is_masked else None
    if not left_out:
        totals = kit.markdown(cards.totals(changes)) if len(changes) > 1 else None
        return Diff(kit.card(totals, *panels, masked, title=title))
    patch = trees.patch(git, old, new, path)
    if (sent := redact(patch)) != patch:
        masked = kit.note(texts.PATCH_MASKED(mask=MASK))
    card = kit.card(cards.listing(changes, room=8000), *panels, kit.note(texts.IN_PATCH), masked, title=title)
    return Diff(card, as_bytes(sent))


def _hunks(git: Git, old: str, new: str, change: trees.Change) -> str | None:
    """None for a file with too many changes to show, and empty for one that is not text."""
    if change.added + change.removed > _SHOWN_LINES:
        return None
    _, mark, hunks = trees.patch(git, old, new, change.path).partition("\n@@")
    if len(hunks) > _PANEL_BYTES:
        return None
    return hunks and (decode(as_bytes(mark[1:] + hunks)) or "")
