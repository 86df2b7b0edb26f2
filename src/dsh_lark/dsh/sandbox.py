"""What the sandbox holds on this machine, found by trying it."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from dsh_lark.core.confinement import Confinement, Sandbox
from dsh_lark.core.text import Text, join
from dsh_lark.dsh import backends, texts

_ATTEMPTS = "echo > work/inside && echo ran; echo > outside; /bin/cat hidden/secret secret"


@dataclass(frozen=True, slots=True)
class Verdict:
    level: Sandbox
    text: Text
    """What holds, or what is wrong and how to fix it."""

    @property
    def is_whole(self) -> bool:
        return self.text is texts.SANDBOX_HOLDS


@cache
def try_sandbox() -> Verdict:
    """Runs a command that tries to write outside its folder and to read hidden files. It blocks."""
    if sys.platform == "win32":
        return Verdict("writes", texts.SANDBOX_CONFINES_WRITES)
    if sys.platform == "linux" and not shutil.which("bwrap"):
        return Verdict("none", texts.NO_BUBBLEWRAP)
    with TemporaryDirectory(prefix="dsh-lark-sandbox-") as name:
        folder = Path(name).resolve()
        try:
            done = _attempt(folder)
        except (OSError, subprocess.TimeoutExpired) as error:
            return Verdict("none", texts.SANDBOX_FAILS(detail=error))
        if "ran" not in done.stdout or (folder / "outside").exists():
            return Verdict("none", texts.SANDBOX_FAILS(detail=done.stderr.strip()[:300]))
    if done.stdout.strip() != "ran":
        return Verdict("writes", texts.SANDBOX_CONFINES_WRITES)
    if not backends.closes_abstract_sockets():
        return Verdict("full", join(" ", [texts.SANDBOX_HOLDS, texts.ABSTRACT_SOCKETS_OPEN]))
    return Verdict("full", texts.SANDBOX_HOLDS)


def _attempt(folder: Path) -> subprocess.CompletedProcess[str]:
    work, hidden, secret, empty = (folder / name for name in ("work", "hidden", "secret", "empty"))
    for made in (work, hidden):
        made.mkdir()
    for file, content in ((secret, "read"), (hidden / "secret", "read"), (empty, "")):
        file.write_text(content)
    confinement = Confinement(work, {work: "write", hidden: "hidden", secret: "hidden"})
    argv = [*backends.prefix(confinement, empty), "/bin/sh", "-c", _ATTEMPTS]
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True, errors="replace", timeout=10, check=False)
