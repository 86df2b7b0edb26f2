"""A scope's own checkout of a repository."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dsh_lark.core.text import Text, UserError, fold
from dsh_lark.git import shipping, texts, trees
from dsh_lark.git.checkout import INSTRUCTIONS, Checkout
from dsh_lark.git.ignored import whole_folders
from dsh_lark.git.journal import Journal
from dsh_lark.git.repository import Repository, is_checked_out, repository_at
from dsh_lark.system.files import remove_tree


@dataclass(frozen=True, slots=True)
class Worktree:
    path: Path
    origin: Path
    """The top of the user's own checkout."""
    base: str = ""
    """The branch that it started from; empty if that was a detached head."""
    start: str = ""

    @classmethod
    def planned(cls, folder: Path, bot: Path, scope: str, origin: Path) -> "Worktree":
        """`bot` tells apart the bots that share the folder or the repository."""
        slug = "-".join(re.findall("[a-z0-9]+", fold(origin.name)))[:24].strip("-") or "work"
        digest = hashlib.sha256(os.fsencode(f"{bot}\0{scope}\0{origin}")).hexdigest()[:10]
        return cls(folder / f"{slug}-{digest}", origin)

    @property
    def branch(self) -> str:
        return f"dsh-lark/{self.path.name}"

    def repository(self) -> Repository:
        """Worked out from the origin, since the worktree's own `.git` file is the agent's to rewrite."""
        common = repository_at(self.origin).common
        return Repository(self.path, common / "worktrees" / self.path.name, common)

    def is_intact(self) -> bool:
        return self.path.is_dir() and (self.repository().directory / "index").is_file()

    @contextmanager
    def open(self, scratch: Path, journal: Journal | None = None) -> Iterator[tuple[Checkout, Checkout]]:
        """This checkout, and the user's."""
        with (
            Checkout.open(self.repository(), scratch, journal=journal) as own,
            Checkout.open(repository_at(self.origin), scratch, journal=own.journal) as original,
        ):
            yield own, original

    def merge_target(self, original: Checkout) -> str:
        return self.base if original.tip(self.base) else original.branch

    def shared(self, own: Checkout, original: Checkout) -> str:
        """The newest of the base's commits that it has too."""
        return own.merging or own.fork_point(own.head, self._base_tip(original)) or self.start

    def catch_up(self, own: Checkout, original: Checkout) -> list[Text]:
        """Moves it to the base's last commit, if it has no work of its own. Returns what the user should know."""
        tip = self._base_tip(original)
        if own.branch != self.branch or own.fork_point(own.head, tip) == tip:
            return []
        branch = self.merge_target(original) or "HEAD"
        if not self._holds(original, own.head) or own.dirty():
            return [texts.BEHIND(branch=branch)]
        try:
            shipping.catch_up(own, tip)
        except UserError as error:
            return [texts.BEHIND(branch=branch), error.text]
        return [texts.CAUGHT_UP(branch=branch)]

    def create(self, original: Checkout, scratch: Path) -> list[Text]:
        """A branch that is left from a deleted worktree is taken up again. Returns what the user should know."""
        notices, repository = [], self.repository()
        if self.path.exists() and any(self.path.iterdir()):
            aside = self.path.rename(f"{self.path}-{time.time_ns()}")
            notices.append(texts.SET_ASIDE(path=aside))
        shutil.rmtree(repository.directory, ignore_errors=True)
        if not original.tip(self.branch):
            original.refs("update-ref", f"refs/heads/{self.branch}", original.resolve(self.start) or original.head, "")
        original.refs("worktree", "add", "--no-checkout", str(self.path), self.branch)
        with Checkout.open(repository, scratch) as own:
            own.indexed("read-tree", "--reset", "-u", own.head)
            if filtered := own.filtered(own.indexed.fields("ls-files", "-z")):
                notices.append(texts.LEFT_UNFILTERED(paths=texts.some(filtered)))
            if submodules := _submodules(own):
                notices.append(texts.EMPTY_SUBMODULES(paths=texts.some(submodules)))
            self._lend_instructions(own, original.within)
        return notices

    def leftovers(self, scratch: Path) -> list[str] | None:
        """The ignored paths, which are all that removing it would lose. None if it has unmerged work."""
        if not self.is_intact():
            with Checkout.open(repository_at(self.origin), scratch) as original:
                return [] if not self.path.exists() and self._holds(original, original.tip(self.branch)) else None
        with self.open(scratch) as (own, original):
            in_base = trees.entries(own.git, self._base_tip(original)) if own.uncommitted else {}
            has_edits = any(change.new != in_base.get(change.path) for change in own.uncommitted)
            # Git sees nothing of what is written into a submodule's folder.
            if has_edits or any(any((self.path / folder).glob("*")) for folder in _submodules(own)):
                return None
            is_merged = self._holds(original, own.head) and self._holds(original, own.tip(self.branch))
            return whole_folders(own.ignored()) if is_merged else None

    def remove(self) -> None:
        directory, (refs, _) = self.repository().directory, repository_at(self.origin).refs()
        for folder in (self.path, directory):
            if folder.exists():
                remove_tree(folder)
        if not is_checked_out(refs, self.branch):
            refs("update-ref", "-d", f"refs/heads/{self.branch}")

    def _holds(self, original: Checkout, commit: str) -> bool:
        return commit == original.fork_point(commit, self._base_tip(original))

    def _base_tip(self, original: Checkout) -> str:
        return original.tip(self.merge_target(original)) or original.head

    def _lend_instructions(self, own: Checkout, within: str) -> None:
        names = (f".dsh-lark/{INSTRUCTIONS}", INSTRUCTIONS)
        sources = [(folder / name).resolve() for folder in (self.origin / within, self.origin) for name in names]
        source = next((file for file in sources if file.is_file() and file.is_relative_to(self.origin)), None)
        if source and not os.path.lexists(self.path / INSTRUCTIONS):
            for copy in (own.lent, self.path / INSTRUCTIONS):
                shutil.copyfile(source, copy)
            own.hide_lent_instructions(own.indexed)


def _submodules(own: Checkout) -> list[str]:
    entries = own.tracked("--stage")
    return [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]
