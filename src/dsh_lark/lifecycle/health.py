"""Runs `dsh-lark doctor` as a process of its own, so that it tests what is installed now."""

import json
import subprocess
from collections.abc import Sequence

import anyio

from dsh_lark.core.chat import Json
from dsh_lark.core.redact import redact
from dsh_lark.core.text import UserError
from dsh_lark.lifecycle.presence import PROGRAM
from dsh_lark.system import texts


async def examine(flags: Sequence[str]) -> list[Json]:
    """Each check's `name`, `status`, and `detail` in both languages."""
    argv = (*PROGRAM, "doctor", "--json", *flags)
    done = await anyio.run_process(argv, stdin=subprocess.DEVNULL, check=False)
    try:
        checks: list[Json] = json.loads(done.stdout)["checks"]
    except ValueError:
        detail = redact(done.stderr.decode(errors="replace")).strip()[-600:]
        raise UserError(texts.COMMAND_FAILED(command="dsh-lark doctor", detail=detail)) from None
    return checks
