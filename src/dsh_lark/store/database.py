"""One connection, used from a worker thread. A write is on disk when its call returns."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import anyio

from dsh_lark.core.text import UserError
from dsh_lark.store import texts
from dsh_lark.system.files import private_dir
from dsh_lark.system.logs import log

T = TypeVar("T")
_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 2
"""Under the 3 s in which an event must be acknowledged."""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST"
_SMALLEST_DATABASE = 512


class Database:
    def __init__(self, path: Path) -> None:
        """Blocks. A damaged file is set aside, never deleted."""
        self.path = path
        self.set_aside: Path | None = None
        self._one_at_a_time = anyio.CapacityLimiter(1)
        self._damage_marker, used_marker = path.with_suffix(".damaged"), path.with_suffix(".used")
        try:
            self.was_lost = used_marker.exists() and (not path.exists() or path.stat().st_size < _SMALLEST_DATABASE)
            """There was a database, and it has been emptied or deleted."""
            if self.was_lost:
                log.error("database_lost", path=path)
                if Path(f"{path}-wal").exists():
                    self._move_aside()  # SQLite would delete the log, which holds the latest changes.
            try:
                self._connection = self._open()
            except sqlite3.DatabaseError as error:
                if _code(error) not in _DAMAGED:
                    raise
                self._move_aside()
                self._connection = self._open()
        except (sqlite3.Error, OSError) as error:
            raise UserError(texts.UNWRITABLE(detail=f"{path}: {error}")) from error
        with suppress(OSError):
            used_marker.touch(0o600)
        self.damaged = anyio.Event()
        """Damage that showed after opening. The next start sets the file aside."""

    async def transaction(self, work: Callable[[sqlite3.Connection], T], *, durable: bool = True) -> T:
        """A change that is not `durable` outlives this process, but maybe not a power cut."""

        def run() -> T:
            if not durable:
                self._connection.execute("PRAGMA synchronous = NORMAL")
            try:
                with self._connection:
                    return work(self._connection)
            finally:
                if not durable:
                    self._connection.execute("PRAGMA synchronous = FULL")

        try:
            return await anyio.to_thread.run_sync(run, limiter=self._one_at_a_time)
        except sqlite3.DatabaseError as error:
            if _code(error) in _DAMAGED:
                self._damage_marker.touch()
                self.damaged.set()
            raise UserError(texts.UNWRITABLE(detail=error)) from error

    async def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self.transaction(lambda connection: connection.execute(sql, values).fetchall())

    async def write(self, sql: str, *values: object, durable: bool = True) -> int:
        """Returns how many rows changed."""
        return await self.transaction(lambda connection: connection.execute(sql, values).rowcount, durable=durable)

    def close(self) -> None:
        self._connection.close()

    def _open(self) -> sqlite3.Connection:
        if self._damage_marker.exists():
            self._move_aside()
        private_dir(self.path.parent)
        self.path.touch(0o600)
        connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, check_same_thread=False)
        try:
            connection.row_factory = sqlite3.Row
            self._migrate(connection)
            connection.executescript(_PRAGMAS)
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        version, newest = connection.execute("PRAGMA user_version").fetchone()[0], newest_version()
        if version > newest:
            raise UserError(texts.NEWER(path=self.path, found=version, known=newest))
        if 0 < version < newest:
            backup = self.path.with_name(f"{self.path.name}.v{version}.backup")
            backup.touch(0o600)
            with closing(sqlite3.connect(backup)) as copy:
                connection.backup(copy)
        for file in sorted(_MIGRATIONS.glob("*.sql")):
            if (number := int(file.name[:3])) > version:
                connection.executescript(f"BEGIN; {file.read_text('utf-8')}; PRAGMA user_version = {number}; COMMIT")

    def _move_aside(self) -> None:
        self.set_aside = self.path.with_name(f"{self.path.name}.corrupt-{time.time_ns()}")
        for suffix in ("-wal", "-shm", ""):
            if (file := Path(f"{self.path}{suffix}")).exists():
                file.rename(f"{self.set_aside}{suffix}")
        self._damage_marker.unlink(missing_ok=True)
        log.error("database_set_aside", path=self.set_aside)


def newest_version() -> int:
    return max(int(file.name[:3]) for file in _MIGRATIONS.glob("*.sql"))


def version_of(path: Path) -> int:
    """0 if there is no database, or it cannot be read. It blocks."""
    with suppress(sqlite3.Error):
        return int(_ask(path, "PRAGMA user_version"))
    return 0


def damage_in(path: Path) -> str:
    """Empty if the database is sound, or there is none yet. It blocks."""
    try:
        verdict = _ask(path, "PRAGMA quick_check") if path.exists() else "ok"
    except sqlite3.Error as error:
        return str(error)
    return "" if verdict == "ok" else verdict


def _ask(path: Path, question: str) -> str:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
        return str(connection.execute(question).fetchone()[0])


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
