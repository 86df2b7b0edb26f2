"""How features take part in a turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dsh_lark.core.agent import Route, SessionSpec
from dsh_lark.core.chat import Json
from dsh_lark.core.confinement import Reach
from dsh_lark.core.state import RunState
from dsh_lark.run.turn import Run
from dsh_lark.store.jobs import Job
from dsh_lark.store.scopes import ScopeSettings


@dataclass(slots=True)
class Plan:
    """What a turn will be run with. Each hook may change it."""

    job: Job
    run: Run
    chosen: ScopeSettings
    workspace: Path
    """The folder that the user chose."""
    cwd: Path
    """Where the agent works: the workspace, or a worktree of it."""
    top: Path
    """The top of the repository or worktree that `cwd` is in."""
    rules: dict[Path, Reach] = field(default_factory=dict)
    """What the agent may see and change beyond the usual."""
    briefing: list[str] = field(default_factory=list)
    """What it is told about its surroundings. Unlike the persona, this follows the cached part of a request."""
    prompted: bool = True
    """False for a turn that the agent started by itself, whose session and options are already set."""
    route: Route = Route()
    persona: list[str] = field(default_factory=list)
    tools: tuple[str, ...] | None = None
    session: SessionSpec | None = None
    """Set once the session is open, after the hooks have prepared."""
    history: Literal["kept", "none", "lost"] = "kept"
    """What that session remembers."""
    mark: int | None = None
    """That session's `mark` before this turn."""


class TurnHook:
    async def prepare(self, plan: Plan) -> None:
        """Runs before the prompt is sent, so its time adds to the first token's. A `UserError` fails the turn."""

    async def finish(self, plan: Plan, state: RunState) -> Sequence[Json]:
        """Runs once the agent has stopped, if `prepare` ran. Returns elements for the final card."""
        return ()

    async def serve(self) -> None:
        """Background work for the life of the daemon."""
