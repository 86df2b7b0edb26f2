"""The messages that were refused at the door or dealt with by the guardian, which a catch-up must not run."""

from collections import deque
from contextlib import suppress
from pathlib import Path

import anyio

from dsh_lark.system.files import write_private
from dsh_lark.system.logs import contained

_KEPT = 5000


class Answered:
    """Creating it blocks."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "answered-messages"
        self.ids: deque[str] = deque(maxlen=_KEPT)
        with suppress(OSError):
            self.ids += self._path.read_text("utf-8", "replace").split()

    async def add(self, message_id: str) -> None:
        self.ids.append(message_id)
        await self.save()

    async def save(self) -> None:
        with contained("answered_not_saved"):
            await anyio.to_thread.run_sync(lambda: write_private(self._path, "\n".join(list(self.ids))))
