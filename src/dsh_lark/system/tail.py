"""Following a log."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def new_lines(path: Path) -> Iterator[str]:
    """Never ends. A file that has shrunk was rotated, and is read from its start."""
    position = path.stat().st_size if path.exists() else 0
    while True:
        with suppress(FileNotFoundError), path.open("rb") as file:
            file.seek(position if position <= path.stat().st_size else 0)
            lines, position = file.readlines(), file.tell()
            yield from (line.decode(errors="replace") for line in lines)
        time.sleep(0.2)
