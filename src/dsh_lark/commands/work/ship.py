"""Commit, merge, push and discard. The bridge does these, since the agent's sandbox cannot."""

from collections.abc import Callable, Sequence

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work import cards
from dsh_lark.bridge.work.places import Place
from dsh_lark.cards import kit
from dsh_lark.cards.messages import MORE
from dsh_lark.commands.cards import outcome
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import messages
from dsh_lark.commands.work.common import locate, places, turns_since, unconfirmed, unquoted
from dsh_lark.core.chat import Card, Json, Role
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import UserError, join
from dsh_lark.workspace import remotes, shipping, trees
from dsh_lark.workspace.checkout import Checkout
from dsh_lark.workspace.messages import NOTHING_TO_COMMIT

_LISTED_COMMITS = 8
_SUBJECT = 72


async def commit(call: Call) -> Reply:
    return await _commit(call, unquoted(call.args[0].removeprefix("-m ").strip()).replace("\r\n", "\n").strip())


async def turn_commit(call: Call) -> Reply:
    await turns_since(call, await locate(call), call.args[0])
    await call.post(await _commit(call, ""))
    return None


async def merge(call: Call) -> Reply:
    def work(place: Place, own: Checkout, original: Checkout) -> Card:
        if not place.worktree:
            raise UserError(messages.NO_BRANCH_TO_MERGE)
        plan = shipping.plan_merge(own, original, place.worktree.merge_target(original))
        title = messages.MERGE_TITLE(branch=plan.branch)
        lead = kit.markdown(messages.MERGE_INTO(branch=plan.branch, path=original.repository.top))
        body = (lead, _commits(plan.commits), cards.listing(plan.changes))
        if card := unconfirmed(call.args[0], (own.head, plan.branch, plan.tip), title, *body, line="/merge"):
            return card
        made = shipping.merge(own, original, plan)
        return outcome(messages.MERGED(branch=plan.branch, commit=made[:8], totals=cards.totals(plan.changes)))

    return await _ship(call, work)


async def push(call: Call) -> Reply:
    def work(place: Place, own: Checkout, original: Checkout) -> Card:
        if not (own.head and own.branch):
            raise UserError(messages.NO_BRANCH_TO_PUSH)
        base = place.worktree.merge_target(original) if place.worktree else own.branch
        remote = remotes.remote_of(own, base)
        names = {"branch": own.branch, "remote": remote.shown}
        known = (own.resolve(f"refs/remotes/{remote.name}/{branch}") for branch in (own.branch, base))
        body = [kit.markdown(messages.PUSH_TO(**names)), _commits(own.subjects(next(filter(None, known), "")))]
        if dirty := own.dirty():
            body.append(kit.markdown(messages.NOT_PUSHED(count=len(dirty))))
        subject = (own.head, own.branch, remote.url)
        if card := unconfirmed(call.args[0], subject, messages.PUSH_TITLE, *body, line="/push"):
            return card
        remotes.push(own, remote, original.repository.top)
        link, done = remote.request_link(own.branch, base if place.worktree else ""), messages.PUSHED(**names)
        return kit.card(kit.markdown(done), *[kit.link_button(messages.OPEN_REQUEST, link)] * bool(link), summary=done)

    return await _ship(call, work)


async def discard(call: Call) -> Reply:
    def work(place: Place, own: Checkout, original: Checkout) -> Card:
        if not own.head:
            raise UserError(messages.NOTHING_TO_RETURN_TO)
        since = target = own.head
        if worktree := place.worktree:
            since = worktree.shared(own, original)
            target = original.tip(worktree.merge_target(original)) or since
        changes, commits = trees.compare(own.git, since, own.working), own.subjects(since)
        if not (changes or commits):
            raise UserError(messages.NO_CHANGES)
        warning = messages.DISCARD_WORKTREE if worktree else messages.DISCARD_IN_PLACE(path=place.workspace)
        body = [kit.markdown(warning), *[_commits(commits)] * bool(commits), cards.listing(changes)]
        subject = (own.repository.top, own.head, own.working)
        if card := unconfirmed(call.args[0], subject, messages.DISCARD_TITLE, *body, line="/discard"):
            return card
        return outcome(messages.DISCARDED(commit=shipping.discard(own, target)[:10]))

    return await _ship(call, work)


async def _commit(call: Call, typed: str) -> Card:
    message = typed or await _last_task(call)

    def work(place: Place, own: Checkout, _original: Checkout) -> Card:
        if not (changes := own.uncommitted):
            raise UserError(NOTHING_TO_COMMIT)
        text = message or f"Update {changes[0].path}" + " and more" * (len(changes) > 1)
        made = shipping.commit(own, text)
        done = messages.COMMITTED(commit=made[:8], branch=own.branch or "HEAD", subject=one_line(text, _SUBJECT))
        steps = {"/merge": messages.MERGE} if place.worktree else {}
        steps |= {"/push": messages.PUSH} if own.branch and remotes.names(own) else {}
        buttons = [kit.row(*(kit.button(label, line) for line, label in steps.items()))] if steps else []
        hint = [kit.note(cards.or_type(*steps))] if steps else []
        return kit.card(kit.markdown(done), cards.listing(changes), *buttons, *hint, summary=done)

    return await _ship(call, work)


async def _last_task(call: Call) -> str:
    turns = await places(call).store.checkpoints(call.scope, (await locate(call)).cwd)
    number = next((turn.job for turn in turns if turn.changed_files), 0)
    job = await call.services.store.jobs.one("number = ?", number)
    return one_line(job.message.text, _SUBJECT) if job else ""


async def _ship(call: Call, work: Callable[[Place, Checkout, Checkout], Card]) -> Card:
    async with call.worker.held():
        place = await locate(call)
        return await places(call).with_checkout(place, lambda own, original: work(place, own, original))


def _commits(subjects: Sequence[str]) -> Json:
    lines = [messages.COMMIT_LINE(subject=one_line(subject, 90)) for subject in subjects[:_LISTED_COMMITS]]
    rest = [MORE(count=len(subjects) - len(lines))] if len(subjects) > len(lines) else []
    return kit.markdown(join("  \n", [messages.COMMITS(count=len(subjects)), *lines, *rest]))


COMMANDS = (
    Command("commit", Role.USER, commit, messages.HELP_COMMIT, "[message…]", aliases=("提交",)),
    Command("turn commit", Role.USER, turn_commit, messages.HELP_COMMIT, "<N>", hidden=True),
    Command("merge", Role.USER, merge, messages.HELP_MERGE, "[code]"),
    Command("push", Role.USER, push, messages.HELP_PUSH, "[code]"),
    Command("discard", Role.USER, discard, messages.HELP_DISCARD, "[code]"),
)
