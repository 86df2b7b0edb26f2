"""Commit, merge and discard. Each either completes or refuses before it has changed anything."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from dsh_lark.core.text import UserError
from dsh_lark.workspace import messages, trees
from dsh_lark.workspace.checkout import Checkout
from dsh_lark.workspace.git import GitError
from dsh_lark.workspace.repository import is_checked_out
from dsh_lark.workspace.trees import Change

_BAD_USAGE = 129


@dataclass(frozen=True, slots=True)
class Merge:
    branch: str
    tip: str
    tree: str
    changes: Sequence[Change]
    commits: Sequence[str]


def commit(checkout: Checkout, message: str) -> str:
    if not checkout.uncommitted:
        raise UserError(messages.NOTHING_TO_COMMIT)
    checkout.require_writable(checkout.uncommitted)
    made = _record(checkout, checkout.working, message, checkout.head)
    checkout.index_as(made)
    checkout.advance(made, "commit")
    return made


def plan_merge(own: Checkout, original: Checkout, branch: str) -> Merge:
    if not (tip := original.tip(branch)):
        raise UserError(messages.NO_BASE)
    if own.uncommitted:
        raise UserError(messages.COMMIT_FIRST)
    if not (commits := own.subjects(tip)):
        raise UserError(messages.NOTHING_TO_MERGE(branch=branch))
    tree = own.committed if own.fork_point(own.head, tip) == tip else _merged_tree(own, tip, branch)
    changes = trees.compare(own.git, tip, tree)
    original.require_writable(changes if original.branch == branch else ())
    if original.branch == branch:
        edited = set(original.dirty()) & {change.path for change in changes}
        if touched := edited.union(trees.obstructed(original.repository.top, changes)):
            raise UserError(messages.WOULD_TOUCH(paths=messages.some(sorted(touched)), path=original.repository.top))
    elif is_checked_out(original.refs, branch):
        raise UserError(messages.CHECKED_OUT_ELSEWHERE(branch=branch))
    return Merge(branch, tip, tree, changes, commits)


def merge(own: Checkout, original: Checkout, plan: Merge) -> str:
    made = own.head
    if own.fork_point(own.head, plan.tip) != plan.tip:
        made = _record(own, plan.tree, f"Merge branch '{own.branch}' into {plan.branch}", plan.tip, own.head)
    if original.branch == plan.branch:
        _fast_forward(original, made)
    else:
        original.refs("update-ref", "-m", "dsh-lark: merge", f"refs/heads/{plan.branch}", made, plan.tip)
    # The next task should start from what the base now has. If it cannot, the merge still stands.
    with suppress(UserError):
        _require_room(own, trees.compare(own.git, own.head, made))
        _fast_forward(own, made)
    return made


def discard(checkout: Checkout, target: str) -> str:
    """Returns a commit on no branch that holds what was dropped."""
    _require_room(checkout, trees.compare(checkout.git, checkout.working, target))
    rescue = _record(checkout, checkout.working, "Discarded from the chat", checkout.head)
    trees.switch(checkout.git, checkout.working, target, checkout.within)
    checkout.index_as(target)
    checkout.advance(target, "discard")
    return rescue


def _merged_tree(own: Checkout, tip: str, branch: str) -> str:
    status, output = own.git.attempt(
        "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", tip, own.head, expect=(0, 1, _BAD_USAGE)
    )
    if status == _BAD_USAGE:
        raise UserError(messages.GIT_TOO_OLD)
    tree, *conflicts = output.split("\0")[:-1]
    if status:
        raise UserError(messages.CONFLICT(paths=messages.some(conflicts), branch=branch))
    return tree


def _require_room(checkout: Checkout, changes: Sequence[Change]) -> None:
    checkout.require_writable(changes)
    if taken := trees.obstructed(checkout.repository.top, changes):
        raise UserError(messages.WOULD_TOUCH(paths=messages.some(taken), path=checkout.repository.top))


def _fast_forward(checkout: Checkout, target: str) -> None:
    trees.switch(checkout.indexed, checkout.head, target)
    try:
        checkout.advance(target, "merge")
    except GitError:
        trees.switch(checkout.indexed, target, checkout.head)
        raise


def _record(checkout: Checkout, tree: str, message: str, *parents: str) -> str:
    lineage = [word for parent in parents if parent for word in ("-p", parent)]
    return checkout.git.line("commit-tree", tree, *lineage, stdin=f"{message.strip()}\n")
