"""Judges each tool call by the rights of the person whose turn it is. dsh's sandbox confines only writes."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from dsh_lark.core.agent import Origin, Preset
from dsh_lark.core.chat import Person, Role
from dsh_lark.core.events import ToolUse
from dsh_lark.core.text import Text
from dsh_lark.run import messages

_PATH_ARGUMENT = {
    "read": "file_path",
    "read_image": "file_path",
    "write": "file_path",
    "edit": "file_path",
    "glob": "path",
    "grep": "path",
    "working_directory": "cd",
}
_WRITERS = {"write", "edit"}
# They touch neither files nor the network by themselves. Any other tool, known or not, counts as a shell.
_HARMLESS = {
    *("todo_write", "skill", "ask_user_question", "exit_plan_mode", "create_goal", "get_goal", "update_goal"),
    *(
        "subagent",
        "subagent_fork",
        "send_message",
        "list_agents",
        "interrupt_agent",
        "job_list",
        "job_output",
        "job_kill",
    ),
    *("web_search", "lark_notify", "lark_ask_user", "lark_send_file"),
}
# They direct work that may be somebody else's, or that goes on under the next speaker's rights.
_OUTLASTS_THE_TURN = {"send_message", "interrupt_agent", "job_kill", "create_goal", "update_goal"}
_NEEDS_NO_SANDBOX = {"web_fetch"}
STOCK_TOOLS = frozenset({*_PATH_ARGUMENT, *_HARMLESS, *_NEEDS_NO_SANDBOX, "bash", "workflow"})


@dataclass(frozen=True, slots=True)
class Rights:
    person: Person
    root: Path
    preset: Preset = "workspace-write"
    tools: tuple[str, ...] | None = None
    readable: tuple[Path, ...] = ()
    """Folders outside the root that belong to this conversation, such as its downloads."""
    private: tuple[Path, ...] = ()
    """Closed to the file tools, apart from the root, `readable` and `worktree`."""
    worktree: Path | None = None
    """The rest of the project that the root is in. It lies among the private files, but is not one of them."""

    def within(self, other: "Rights") -> "Rights":
        """No more than `other` may do."""
        person = other.person if other.person.role < Role.USER <= self.person.role else self.person
        return replace(self, person=person, preset=min(self.preset, other.preset, key=get_args(Preset).index))


def judge(call: ToolUse, origin: Origin, rights: Rights, sandboxed: bool) -> str | Text | None:
    """A string refuses the call, and tells the model why. A `Text` is the reason to ask a person. None allows it."""
    if rights.tools is not None and call.name not in rights.tools:
        return f"The role chosen for this chat does not allow the {call.name} tool."
    is_member = rights.person.role < Role.USER
    unconfined = not sandboxed and rights.preset != "full"
    if call.name in _HARMLESS:
        return messages.MEMBER_DIRECTS if is_member and call.name in _OUTLASTS_THE_TURN else None
    if call.name not in _PATH_ARGUMENT:
        if unconfined and call.name not in _NEEDS_NO_SANDBOX:
            return messages.NO_SANDBOX
        return messages.MEMBER_SHELL if is_member else None
    writes = call.name in _WRITERS
    own = (rights.root,) if writes else (rights.root, *rights.readable)
    outside = [path for path in _targets(call, origin) if not any(map(path.is_relative_to, own))]
    for path in outside:
        if rights.worktree and path.is_relative_to(rights.worktree):
            continue
        if any(
            path.is_relative_to(closed) or (call.name == "grep" and closed.is_relative_to(path))
            for closed in rights.private
        ):
            return "That path holds or contains the chat bridge's own files, which are private. Use a narrower one."
    if writes and unconfined and (outside or rights.preset == "read-only"):
        return messages.UNCONFINED_WRITE
    return messages.MEMBER_OUTSIDE if outside and is_member else None


def _targets(call: ToolUse, origin: Origin) -> set[Path]:
    """`link/..` means one thing to the kernel and another to a program that tidies the path first, so both count."""
    joined = origin.directory / str(call.arguments.get(_PATH_ARGUMENT[call.name]) or ".")
    return {Path(os.path.realpath(path)) for path in (joined, os.path.normpath(joined))}
