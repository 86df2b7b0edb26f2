"""Copies of a folder before and after each turn, in a git directory of ours. The folder's own `.git` is left alone."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from dsh_lark.core.text import UserError
from dsh_lark.git import texts, trees
from dsh_lark.git.checkout import NEVER_WORK, Checkout
from dsh_lark.git.process import Git, make_directory
from dsh_lark.git.repository import repository_at
from dsh_lark.git.trees import Change, Snapshot

_INFO = {
    # Outranks the folder's own attributes, so that files come back byte for byte and none hides from a diff.
    "attributes": b"* -text -ident !eol !filter !diff !working-tree-encoding\n",
    "exclude": NEVER_WORK,
}
_SETTINGS = {"core.compression": "1", "core.fileMode": str(os.name != "nt")}


@dataclass(frozen=True, slots=True)
class Reversal:
    present: str
    changes: Sequence[Change]
    clashes: Sequence[str]
    """Left as they are, because they were changed again since."""


class Checkpoints:
    """Of the subfolder `within` of `top`, whose ignore files apply too. One call at a time."""

    def __init__(self, home: Path, top: Path, within: str = "") -> None:
        self.folder, self.within = top / within, within
        directory = home / hashlib.sha256(os.fsencode(top) + b"\0" + os.fsencode(within)).hexdigest()[:16]
        self.git = Git(directory, top, directory / "index", directory / "objects", _SETTINGS)

    def take(self) -> Snapshot:
        if self.folder.resolve() != self.folder or not self.folder.is_dir():
            raise UserError(texts.MOVED(path=self.folder))
        if not (self.git.directory / "HEAD").exists():
            make_directory(self.git.directory, _INFO)
        self.git.index.with_suffix(".lock").unlink(missing_ok=True)  # Left by a crash.
        taken = trees.snapshot(self.git, self.within)
        if not (taken.ignored and (missed := self._tracked_among(taken.ignored))):
            return taken
        trees.track(self.git, missed)
        return trees.snapshot(self.git, self.within)

    def close(self, before: Snapshot) -> tuple[str, str, list[Change]]:
        """A turn's first tree, its last, and its changes. A file that it merely stopped ignoring is not its work."""
        after, ignored = self.take().tree, {PurePosixPath(path) for path in before.ignored}
        made: list[Change] = []
        revealed: list[Change] = []
        for change in trees.compare(self.git, before.tree, after):
            path = PurePosixPath(change.path)
            (revealed if change.creates and not ignored.isdisjoint((path, *path.parents)) else made).append(change)
        return trees.amended(self.git, before.tree, revealed), after, made

    def reversal(self, turns: Iterable[tuple[str, str]]) -> Reversal:
        """What it takes to undo turns, given as their trees before and after, newest first."""
        present = self.take().tree
        planned: dict[str, Change] = {}
        clashes: set[str] = set()
        for before, after in turns:
            since = {change.path: change.new for change in trees.compare(self.git, after, present)}
            for back in trees.compare(self.git, after, before):
                found = since.get(back.path, back.old)
                so_far = planned.get(back.path, replace(back, old=found, new=found))
                if (
                    wanted := back.new
                    if so_far.new in (back.old, back.new)
                    else trees.merged(self.git, so_far.new, back)
                ):
                    planned[back.path] = replace(so_far, new=wanted)
                else:
                    clashes.add(back.path)
        changes = [change for change in planned.values() if change.path not in clashes and change.old != change.new]
        clashes.update(trees.obstructed(self.git.top, changes))
        target = trees.amended(self.git, present, [change for change in changes if change.path not in clashes])
        return Reversal(present, trees.compare(self.git, present, target), sorted(clashes))

    def revert(self, reversal: Reversal) -> None:
        target = trees.amended(self.git, reversal.present, reversal.changes)
        trees.switch(self.git, reversal.present, target, self.within)

    def keep_only(self, kept: Iterable[str]) -> None:
        """What was stored in the last day stays too, for a turn in progress."""
        git, wanted = replace(self.git, top=self.git.directory), set(kept)
        held = set(git("for-each-ref", "--format=%(objectname)").split())
        orders = [f"delete refs/kept/{tree}\n" for tree in held - wanted]
        orders += [f"create refs/kept/{tree} {tree}\n" for tree in wanted - held]
        git("update-ref", "--stdin", stdin="".join(orders))
        git("gc", "--quiet", "--prune=1.day.ago")

    def _tracked_among(self, ignored: Sequence[str]) -> list[str]:
        """A file that the repository tracks is part of the work, though an ignore rule matches it."""
        try:
            with Checkout.open(repository_at(self.git.top), self.git.directory, self.within) as checkout:
                tracked = checkout.tracked()
        except UserError:
            return []  # There is no repository, or none that is safe to read.
        files, folders = set(ignored), tuple(path for path in ignored if path.endswith("/"))
        return [
            path for path in tracked if (path in files or path.startswith(folders)) and (self.git.top / path).is_file()
        ]
