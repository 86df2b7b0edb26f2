"""The lock that keeps an app to one connection."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dsh_lark.core.text import UserError
from dsh_lark.lifecycle import texts
from dsh_lark.system.files import private_dir


@contextmanager
def connection_lock(path: Path, wait: float = 0) -> Iterator[None]:
    """An app's lock. The platform hands each event to one connection at random, so a second one would take some."""
    private_dir(path.parent)
    try:
        held = FileLock(path, mode=0o600).acquire(timeout=wait)
    except Timeout:
        raise UserError(texts.ALREADY_CONNECTED(path=path)) from None
    with held:
        yield
