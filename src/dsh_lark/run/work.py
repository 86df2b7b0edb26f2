"""The background jobs and subagents of one conversation, each with the run that started it."""

import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from dsh_lark.cards.run import exit_text
from dsh_lark.core.chat import Scope
from dsh_lark.core.events import WorkEnded, WorkStarted
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, join
from dsh_lark.run import texts
from dsh_lark.run.guard import Rights
from dsh_lark.run.run import Run

_NAMED = 5


@dataclass(frozen=True, slots=True, eq=False)
class Work:
    started: WorkStarted
    run: Run
    rights: Rights
    """Those that it was started on."""
    code: str = field(default_factory=lambda: secrets.token_hex(3))
    """What people call it."""
    since: float = field(default_factory=time.time)

    @property
    def starter(self) -> str:
        return self.run.asker.id

    def name(self, *, shows_data: bool) -> Text:
        name = texts.WORK_KINDS[self.started.kind](code=self.code)
        return texts.LABELLED(name=name, label=one_line(self.started.label, 80)) if shows_data else name

    @property
    def name_for_agent(self) -> str:
        return f"{self.started.kind} {self.started.id} ({one_line(self.started.label, 200)})"


def names(works: Sequence[Work]) -> Text:
    """As their own chat may see them."""
    named = [work.name(shows_data=work.run.view.shows_data) for work in works[:_NAMED]]
    return join(" · ", [*named, "…" if len(works) > _NAMED else None])


class WorkJournal:
    """Hears of background work, so that the chat and the agent learn how it ended. This one remembers nothing."""

    def started(self, work: Work) -> None:
        pass

    def ended(self, works: Sequence[Work], how: Text, *, tell_chat: bool, tell_agent: bool = True) -> None:
        """`how` has a place for their `names`."""

    def notes(self, scope: Scope) -> Sequence[str]:
        """What the agent is yet to be told."""
        return ()

    def told(self, scope: Scope, notes: Sequence[str]) -> None:
        pass


class WorkList:
    def __init__(self, journal: WorkJournal) -> None:
        self.journal = journal
        self._running: dict[str, Work] = {}
        self.woken_by: Work | None = None
        """What last ended by itself since the last prompt."""

    def __iter__(self) -> Iterator[Work]:
        return iter(list(self._running.values()))

    def __len__(self) -> int:
        return len(self._running)

    def started_by(self, call: str) -> Work | None:
        return next((work for work in self if work.started.call == call), None)

    def add(self, started: WorkStarted, run: Run, rights: Rights) -> None:
        """What earlier work starts, as a workflow does, belongs to that work's run."""
        if earlier := self.started_by(started.call):
            run, rights = earlier.run, earlier.rights
        work = self._running[started.id] = Work(started, run, rights)
        self.journal.started(work)

    def take(self, works: Iterable[Work]) -> list[Work]:
        """Takes them off the list, for a caller that will say how they ended. Returns those that were on it."""
        return [self._running.pop(work.started.id) for work in works if self._running.get(work.started.id) is work]

    def put_back(self, works: Iterable[Work]) -> None:
        self._running |= {work.started.id: work for work in works}

    def end_all(self, how: Text) -> None:
        self.journal.ended(self.take(self), how, tell_chat=True)

    def ending(self, work_id: str) -> None:
        self.woken_by = self._running.get(work_id, self.woken_by)

    def finished(self, ended: WorkEnded, run: Run) -> None:
        """Work ended by itself, which dsh tells the agent. `run` shows it, unless that is over."""
        if work := self._running.pop(ended.id, None):
            status = exit_text(ended.exit_status)
            how = texts.WORK_EXITED(status=status) if status else texts.WORK_ENDINGS[ended.outcome]
            run.tell(how(**how.values, names=names([work])))
            self.journal.ended([work], how, tell_chat=bool(run.state.end), tell_agent=bool(run.state.end))
