"""Whether dsh will be able to confine shell commands on this machine."""

import shutil
import subprocess
import sys

from dsh_lark.core.text import Text
from dsh_lark.dsh import messages


def sandbox_problem() -> Text | None:
    """macOS and Windows have a backend built in. On Linux the bundled dsh can use only bubblewrap."""
    if sys.platform != "linux":
        return None
    if not (bwrap := shutil.which("bwrap")):
        return messages.NO_BUBBLEWRAP
    argv = [bwrap, "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "true"]
    probe = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=10, check=False)
    return messages.BUBBLEWRAP_FAILS(detail=probe.stderr.strip()) if probe.returncode else None
