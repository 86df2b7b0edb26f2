"""The feature's commands, and taking turns back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from dsh_lark.cards import kit
from dsh_lark.core.agent import Adapter, Capability, SessionSpec
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, join
from dsh_lark.extension import MEMBER, USER, Call, Chats, Command, Feature, unconfirmed
from dsh_lark.extension.cards import outcome
from dsh_lark.extension.texts import REVIEW
from dsh_lark.features.review import cards, texts
from dsh_lark.features.review.diff import DiffCommands
from dsh_lark.features.review.history import History
from dsh_lark.features.review.store import Checkpoint
from dsh_lark.features.review.watching import TurnWatcher
from dsh_lark.features.workspaces import Locator
from dsh_lark.git.checkpoints import Reversal
from dsh_lark.git.texts import some
from dsh_lark.lark.client import Lark
from dsh_lark.store import Facts, Ledger, Sessions
from dsh_lark.system.tasks import Background


@dataclass(frozen=True, slots=True)
class Review:
    locator: Locator
    history: History
    ledger: Ledger
    sessions: Sessions
    adapter: Adapter
    chats: Chats
    facts: Facts
    lark: Lark
    background: Background

    def feature(self) -> Feature:
        diffs = DiffCommands(self.locator, self.history, self.lark)
        watcher = TurnWatcher(self.history, self.adapter, self.background)
        commands = [
            Command("diff", MEMBER, diffs.diff, texts.HELP_DIFF, "[path…]"),
            Command("turn diff", MEMBER, diffs.turn_diff, texts.HELP_DIFF, "<N>", hidden=True),
            Command("undo", USER, self.undo, texts.HELP_UNDO, "[N] [code]", aliases=("撤销",)),
            Command("turn undo", USER, self.turn_undo, texts.HELP_UNDO, "<N>", hidden=True),
        ]
        return Feature(REVIEW, commands, steps=[watcher.step], tasks=[partial(self.history.serve, self.facts)])

    async def undo(self, call: Call) -> Card:
        number, code = [*call.args, ""][:2]
        async with self.chats.hold(call.scope, call.person) as close_session:
            place = await self.locator.of(call)
            turns = await self.history.turns_since(call.scope, place, number)
            oldest, wrote = turns[-1], [turn for turn in turns if turn.changed_files]
            steps = [(turn.first_tree, turn.last_tree) for turn in wrote if turn.top == wrote[0].top]
            reversal = Reversal("", (), ())
            if wrote:
                reversal = await self.history.with_trees(wrote[0], lambda stored: stored.reversal(steps))
            subject = ([turn.job for turn in turns], reversal.changes, reversal.clashes)
            preview, line = await self._preview(turns, reversal), f"/undo {oldest.job}"
            if card := unconfirmed(code, subject, texts.UNDO_TITLE(number=oldest.job), *preview, line=line):
                return card
            if rewinds := self._can_rewind(oldest):
                await close_session()
            if reversal.changes:
                await self.history.with_trees(wrote[0], lambda stored: stored.revert(reversal))
            if rewinds:
                before = SessionSpec(place.cwd, oldest.session, fork=True, fork_mark=oldest.mark)
                await self.sessions.choose(call.scope, place.workspace, before if oldest.session else None)
            await self.history.store.forget_checkpoints(call.scope, place.cwd, oldest.at)
        done = texts.UNDONE(number=oldest.job, count=len(reversal.changes))
        return outcome(join("\n\n", [done, texts.REWOUND if rewinds else texts.NOT_REWOUND, *_clashes(reversal)]))

    async def turn_undo(self, call: Call) -> None:
        await call.post(await self.undo(call))

    async def _preview(self, turns: Sequence[Checkpoint], reversal: Reversal) -> list[Json]:
        job = await self.ledger.by_number(turns[-1].job)
        lines = [texts.QUOTE(text=one_line(job.message.text, 100))] if job and job.message.text else []
        if len(turns) > 1:
            lines.append(texts.LATER_TURNS(count=len(turns) - 1))
        lines.append(texts.WILL_REWIND if self._can_rewind(turns[-1]) else texts.NOT_REWOUND)
        lines.append(texts.WILL_REVERT if reversal.changes else texts.NO_FILES_CHANGE)
        caveats = {turn.caveat: None for turn in turns if turn.changed_files or turn.caveat == "missing"}
        warnings = [*_clashes(reversal), *(texts.CAVEATS[caveat] for caveat in caveats if caveat)]
        listed = [cards.listing(reversal.changes)] if reversal.changes else []
        return [kit.markdown(join("\n\n", lines)), *listed, *map(kit.markdown, warnings), kit.note(texts.NOT_IGNORED)]

    def _can_rewind(self, turn: Checkpoint) -> bool:
        return not turn.session or (turn.mark is not None and Capability.FORK in self.adapter.capabilities)


def _clashes(reversal: Reversal) -> list[Text]:
    return [texts.CLASHES(paths=some(reversal.clashes))] if reversal.clashes else []
