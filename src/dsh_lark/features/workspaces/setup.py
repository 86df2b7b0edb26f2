"""Runs a workspace's set-up command in a worktree, in the sandbox."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import anyio

from dsh_lark.config.settings import Settings
from dsh_lark.core.confinement import Confinement
from dsh_lark.core.redact import redact
from dsh_lark.dsh.policy import command_prefix
from dsh_lark.system.processes import Command, spawn

MINUTES = 30
_KEPT_BYTES, _SHOWN_CHARACTERS = 8000, 1200
# What dsh keeps from the agent's own commands.
_PRIVATE = re.compile(r"^DSH_|KEY|SECRET|TOKEN|PASSWORD", re.IGNORECASE)
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


async def run_setup(
    settings: Settings, confinement: Confinement, cwd: Path, command: str, progress: Callable[[str], None]
) -> tuple[int | None, str]:
    """Its exit code, or None if it took too long, and the end of its output. `progress` gets that as it grows."""
    prefix = await anyio.to_thread.run_sync(command_prefix, settings.dsh_dir, confinement)
    environment = {name: value for name, value in os.environ.items() if not _PRIVATE.search(name)}
    argv = [*prefix, "bash", "-c", f"exec 2>&1 </dev/null\n{command}"]
    output, code = b"", None
    async with spawn(Command(argv, environment, cwd, str(settings.state_dir), grace=1)) as child:
        with anyio.move_on_after(MINUTES * 60):
            async for chunk in child.stdout:
                output = (output + chunk)[-_KEPT_BYTES:]
                # A line that is still being written may end in half of a secret.
                progress(_readable(output.rpartition(b"\n")[0]))
            code = await child.process.wait()
    return code, _readable(output) or child.last_words


def _readable(output: bytes) -> str:
    return redact(_CONTROL.sub("", output.decode(errors="replace"))).strip()[-_SHOWN_CHARACTERS:]
