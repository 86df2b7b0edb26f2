"""An agent working in place can write `.worktreeinclude`, and must not decide by it what other chats get."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from dsh_lark.git.ignored import INCLUDE_FILE
from dsh_lark.system.files import write_private


@dataclass(frozen=True, slots=True)
class IncludeLists:
    folder: Path
    """Holds, for each repository, the version of its list that a turn left behind."""

    def version(self, origin: Path) -> str:
        """Empty if it has no list. No program can set the time that this goes by."""
        return str(file.lstat().st_ctime_ns) if os.path.lexists(file := origin / INCLUDE_FILE) else ""

    def distrust(self, origin: Path) -> None:
        write_private(self._mark(origin), self.version(origin))

    def is_trusted(self, origin: Path) -> bool:
        return not (mark := self._mark(origin)).exists() or mark.read_text() != self.version(origin)

    def _mark(self, origin: Path) -> Path:
        return self.folder / hashlib.sha256(os.fsencode(origin)).hexdigest()[:16]
