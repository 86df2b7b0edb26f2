"""Commits for the agent, whose sandbox cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

from dsh_lark.cards import kit
from dsh_lark.core.chat import Card
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import UserError
from dsh_lark.extension import USER, Call, Chats, Command, Feature, Reply, unconfirmed
from dsh_lark.extension.arguments import unquote
from dsh_lark.extension.texts import REVIEW
from dsh_lark.features.review import Checkpoint, History, listing, or_type
from dsh_lark.features.shipping import texts
from dsh_lark.features.shipping.branches import BranchCommands
from dsh_lark.features.workspaces import Location, Locator
from dsh_lark.git import remotes, shipping, trees
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.texts import NOTHING_TO_COMMIT, some
from dsh_lark.store import Ledger

_SUBJECT = 72
_LONGEST_TO_CONFIRM = 1000
"""The card that asks has to carry the message."""


@dataclass(frozen=True, slots=True)
class Shipping:
    locator: Locator
    history: History
    ledger: Ledger
    chats: Chats

    def feature(self) -> Feature:
        branches = BranchCommands(self.locator, self.history, self.chats)
        commands = [
            Command("commit", USER, self.commit, texts.HELP_COMMIT, "[message…]", aliases=("提交",)),
            Command("commit-all", USER, self.commit_all, texts.HELP_COMMIT, "<message-and-code…>", hidden=True),
            Command("turn commit", USER, self.turn_commit, texts.HELP_COMMIT, "<N>", hidden=True),
            Command("merge", USER, branches.merge, texts.HELP_MERGE, "[code]"),
            Command("sync", USER, branches.sync, texts.HELP_SYNC),
            Command("push", USER, branches.push, texts.HELP_PUSH, "[code]"),
            Command("discard", USER, branches.discard, texts.HELP_DISCARD, "[code]"),
        ]
        return Feature(REVIEW, commands)

    async def commit(self, call: Call) -> Reply:
        return await self._commit(call, unquote(call.args[0].removeprefix("-m ").strip()).replace("\r\n", "\n").strip())

    async def commit_all(self, call: Call) -> Reply:
        message, _, code = call.args[0].rpartition(" ")
        return await self._commit(call, message, code)

    async def turn_commit(self, call: Call) -> None:
        await self.history.turns_since(call.scope, await self.locator.of(call), call.args[0])
        await call.post(await self._commit(call, ""))

    async def _commit(self, call: Call, typed: str, code: str = "") -> Card:
        turns = await self.history.turns_that_wrote(call.scope, await self.locator.of(call))
        job = await self.ledger.by_number(turns[0].job) if turns else None
        last_task = one_line(job.message.text, _SUBJECT) if job else ""

        def work(place: Location, own: Checkout, _original: Checkout) -> Card:
            if own.merging:
                return _committed(place, own, typed or f"Merge the base branch into {own.branch}")
            if not (changes := own.uncommitted):
                raise UserError(NOTHING_TO_COMMIT)
            if not place.worktree and (card := self._ask_about_other_work(own, turns, typed, code)):
                return card
            fallback = f"Update {changes[0].path}" + (" and more" if len(changes) > 1 else "")
            return _committed(place, own, typed or last_task or fallback)

        return await self.locator.with_held_checkout(self.chats, call, work)

    def _ask_about_other_work(self, own: Checkout, turns: Sequence[Checkpoint], typed: str, code: str) -> Card | None:
        """In place, the user's own unfinished work lies among the agent's."""
        stores = ((self.history.trees(turn.top, turn.folder).git, turn) for turn in turns)
        by_turn = (trees.compare(git, turn.first_tree, turn.last_tree) for git, turn in stores)
        if not (others := trees.unexplained(own.uncommitted, (change for changes in by_turn for change in changes))):
            return None
        if len(typed) > _LONGEST_TO_CONFIRM:
            raise UserError(texts.MESSAGE_TOO_LONG(limit=_LONGEST_TO_CONFIRM))
        body = (kit.markdown(texts.NOT_THE_AGENTS(paths=some(others))), listing(own.uncommitted, room=6000))
        subject = (own.repository.top, own.head, own.working)
        return unconfirmed(code, subject, texts.COMMIT_TITLE, *body, line=f"/commit-all {typed}".strip())


def _committed(place: Location, own: Checkout, message: str) -> Card:
    made = shipping.commit(own, message)
    done = texts.COMMITTED(commit=made[:8], branch=own.branch or "HEAD", subject=one_line(message, _SUBJECT))
    steps = {"/merge": texts.MERGE} if place.worktree else {}
    steps |= {"/push": texts.PUSH} if own.branch and remotes.names(own) else {}
    buttons = kit.row(*(kit.button(label, line) for line, label in steps.items())) if steps else None
    hint = kit.note(or_type(*steps)) if steps else None
    return kit.card(kit.markdown(done), listing(own.uncommitted), buttons, hint, summary=done)
