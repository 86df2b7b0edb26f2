"""The messages that the guardian dealt with, which the daemon must not run when it catches up."""

from contextlib import suppress
from pathlib import Path

from dsh_lark.host.files import write_private

_KEPT = 5000


class Answered:
    """Creating it and `save` block."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "answered-by-guardian"
        self.ids: list[str] = []
        with suppress(OSError):
            self.ids = self._path.read_text("utf-8", "replace").split()

    def save(self) -> None:
        write_private(self._path, "\n".join(self.ids[-_KEPT:]))
