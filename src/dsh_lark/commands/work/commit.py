"""Commits for the agent, whose sandbox cannot."""

from collections.abc import Sequence

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work import cards
from dsh_lark.bridge.work.places import Location
from dsh_lark.cards import kit
from dsh_lark.commands.arguments import unquote
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import texts
from dsh_lark.commands.work.common import history, locate, places, ship, turns_since, unconfirmed
from dsh_lark.core.chat import AccessLevel, Card
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import UserError
from dsh_lark.git import remotes, shipping, trees
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.texts import NOTHING_TO_COMMIT, some
from dsh_lark.store.work import Checkpoint

_SUBJECT = 72
_LONGEST_TO_CONFIRM = 1000
"""The card that asks has to carry the message."""


async def commit(call: Call) -> Reply:
    return await _commit(call, unquote(call.args[0].removeprefix("-m ").strip()).replace("\r\n", "\n").strip())


async def commit_all(call: Call) -> Reply:
    message, _, code = call.args[0].rpartition(" ")
    return await _commit(call, message, code)


async def turn_commit(call: Call) -> Reply:
    await turns_since(call, await locate(call), call.args[0])
    await call.post(await _commit(call, ""))
    return None


async def _commit(call: Call, typed: str, code: str = "") -> Card:
    found = await locate(call)
    turns = [turn for turn in await places(call).store.checkpoints(call.scope, found.cwd) if turn.changed_files]
    job = await call.services.store.jobs.one("number = ?", turns[0].job) if turns else None
    last_task = one_line(job.message.text, _SUBJECT) if job else ""

    def work(place: Location, own: Checkout, _original: Checkout) -> Card:
        if own.merging:
            return _committed(place, own, typed or f"Merge the base branch into {own.branch}")
        if not (changes := own.uncommitted):
            raise UserError(NOTHING_TO_COMMIT)
        if not place.worktree and (card := _ask_about_other_work(call, own, turns, typed, code)):
            return card
        fallback = f"Update {changes[0].path}" + " and more" * (len(changes) > 1)
        return _committed(place, own, typed or last_task or fallback)

    return await ship(call, work)


def _ask_about_other_work(call: Call, own: Checkout, turns: Sequence[Checkpoint], typed: str, code: str) -> Card | None:
    """In place, the user's own unfinished work lies among the agent's."""
    by_turn = (trees.compare(history(call).trees(turn).git, turn.first_tree, turn.last_tree) for turn in turns)
    if not (others := trees.unexplained(own.uncommitted, (change for changes in by_turn for change in changes))):
        return None
    if len(typed) > _LONGEST_TO_CONFIRM:
        raise UserError(texts.MESSAGE_TOO_LONG(limit=_LONGEST_TO_CONFIRM))
    body = (kit.markdown(texts.NOT_THE_AGENTS(paths=some(others))), cards.listing(own.uncommitted, room=6000))
    subject = (own.repository.top, own.head, own.working)
    return unconfirmed(code, subject, texts.COMMIT_TITLE, *body, line=f"/commit-all {typed}".strip())


def _committed(place: Location, own: Checkout, message: str) -> Card:
    made = shipping.commit(own, message)
    done = texts.COMMITTED(commit=made[:8], branch=own.branch or "HEAD", subject=one_line(message, _SUBJECT))
    steps = {"/merge": texts.MERGE} if place.worktree else {}
    steps |= {"/push": texts.PUSH} if own.branch and remotes.names(own) else {}
    buttons = [kit.row(*(kit.button(label, line) for line, label in steps.items()))] if steps else []
    hint = [kit.note(cards.or_type(*steps))] if steps else []
    return kit.card(kit.markdown(done), cards.listing(own.uncommitted), *buttons, *hint, summary=done)


COMMANDS = (
    Command("commit", AccessLevel.USER, commit, texts.HELP_COMMIT, "[message…]", aliases=("提交",)),
    Command("commit-all", AccessLevel.USER, commit_all, texts.HELP_COMMIT, "<message-and-code…>", hidden=True),
    Command("turn commit", AccessLevel.USER, turn_commit, texts.HELP_COMMIT, "<N>", hidden=True),
)
