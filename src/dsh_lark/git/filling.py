"""Gives a worktree what its commit lacks: ignored files, and edits that are not committed yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_lark.git import ignored, trees
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.inventory import Inventory
from dsh_lark.git.trees import Change

IsHidden = Callable[[Path], bool]
_REMEMBERED = 30


@dataclass(frozen=True, slots=True)
class LeftBehind:
    ignored: Sequence[str] = ()
    edited: Sequence[str] = ()
    """Files with changes that the original has not committed."""

    @property
    def paths(self) -> list[str]:
        return [*self.ignored, *self.edited]


def fill(
    own: Checkout, original: Checkout, start: str, seed: str, inherited: Sequence[str], is_hidden: IsHidden
) -> LeftBehind:
    """`seed` is the tree of the parent scope's files, if there is one, and `inherited` what an admin brought there."""
    inventory = Inventory(is_filled=True, brought=list(inherited))
    if seed:
        inventory.carried = _carry(own, trees.compare(own.git, start, seed))
    wanted = [*ignored.listed_to_include(original, original.ignored()), *inherited]
    ignored.copy(original.repository.top, own.repository.top, wanted, is_hidden)
    return _note(own, original, inventory, is_hidden)


def left_behind(own: Checkout, original: Checkout, is_hidden: IsHidden) -> LeftBehind:
    return _left_behind(own, original, Inventory.of(own.repository), is_hidden)


def bring(own: Checkout, original: Checkout, wanted: LeftBehind, is_hidden: IsHidden) -> LeftBehind:
    """Returns what still stays behind. A file that the worktree has changed too is not replaced."""
    inventory, edited = Inventory.of(own.repository), set(wanted.edited)
    ignored.copy(original.repository.top, own.repository.top, wanted.ignored, is_hidden)
    inventory.brought += wanted.ignored
    if edited:
        inventory.carried |= _carry(own, [change for change in original.uncommitted if change.path in edited])
    return _note(own, original, inventory, is_hidden)


def _note(own: Checkout, original: Checkout, inventory: Inventory, is_hidden: IsHidden) -> LeftBehind:
    left = _left_behind(own, original, inventory, is_hidden)
    inventory.left_behind = left.paths[:_REMEMBERED]
    inventory.save(own.repository)
    return left


def _left_behind(own: Checkout, original: Checkout, inventory: Inventory, is_hidden: IsHidden) -> LeftBehind:
    origin = original.repository.top
    lacking = ignored.missing_from(own.repository.top, original.ignored())
    edited = [path for path in original.dirty() if path not in inventory.carried and path != ignored.INCLUDE_FILE]
    return LeftBehind(*([path for path in paths if not is_hidden(origin / path)] for paths in (lacking, edited)))


def _carry(own: Checkout, changes: Sequence[Change]) -> dict[str, str]:
    """Makes the changes, as uncommitted ones, to the files that are still as they were before them."""
    if not changes:
        return {}
    present = trees.entries(own.git, own.working)
    taken = set(trees.obstructed(own.repository.top, changes))
    fitting = [
        change
        for change in changes
        if change.path not in taken and present.get(change.path) == (None if change.creates else change.old)
    ]
    trees.switch(own.git, own.working, trees.amended(own.git, own.working, fitting))
    return {change.path: change.new for change in fitting}
