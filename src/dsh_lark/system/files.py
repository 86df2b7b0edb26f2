"""Reading text as people save it, and writing files that only the owner can read."""

import os
import shutil
import tempfile
from pathlib import Path

_ENCODINGS = ["ascii", "utf_8", "utf_16", "gb18030"]


def decode(data: bytes) -> str | None:
    """None means that the bytes are not text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    # Short Chinese in UTF-8 is often valid GB18030 too, and may score better as that.
    best = next((match for match in matches if "utf_8" in match.could_be_from_charset), matches.best())
    return None if best is None or "\0" in str(best) else str(best).removeprefix("\ufeff")


def private_dir(path: Path) -> Path:
    for folder in (*reversed(path.parents), path):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, text: str, *, durable: bool = True) -> None:
    """Replaces the file in one step, with mode 0600."""
    descriptor, temporary = tempfile.mkstemp(dir=private_dir(path.parent), prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            if durable:
                file.flush()
                os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def remove_tree(folder: Path) -> None:
    """Also one with read-only folders in it, such as Go's modules."""
    for parent, _, _ in os.walk(folder):
        Path(parent).chmod(0o700)
    shutil.rmtree(folder)
