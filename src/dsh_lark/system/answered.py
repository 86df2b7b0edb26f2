"""The messages that were refused at the door or dealt with by the guardian, which a catch-up must not run."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from dsh_lark.system.files import write_private

_KEPT = 5000


class Answered:
    """Creating it and `save` block."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "answered-messages"
        self.ids: deque[str] = deque(maxlen=_KEPT)
        with suppress(OSError):
            self.ids += self._path.read_text("utf-8", "replace").split()

    def save(self) -> None:
        write_private(self._path, "\n".join(list(self.ids)))
