"""Redacted JSON lines, from our code and from libraries, and the boundary that logs a failed task."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

import structlog
from structlog.stdlib import ProcessorFormatter

from dsh_lark.core import texts
from dsh_lark.core.redact import redact
from dsh_lark.core.text import Text, UserError, clip
from dsh_lark.system.files import private_dir

log: structlog.stdlib.BoundLogger = structlog.get_logger("dsh_lark")


class _PrivateFileHandler(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600))


def _render(_logger: object, _level: str, entry: structlog.typing.EventDict) -> str:
    safe = {key: value if isinstance(value, int | float) else redact(str(value)) for key, value in entry.items()}
    return json.dumps(safe, ensure_ascii=False)


def configure(path: Path, *, echo: bool = True) -> None:
    """Logs to three files of 5 MB at most, and with `echo` to stderr too."""
    shared: list[Any] = [structlog.processors.add_log_level, structlog.processors.TimeStamper("iso")]
    structlog.configure(
        processors=[*shared, ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    last: list[Any] = [ProcessorFormatter.remove_processors_meta, structlog.processors.format_exc_info, _render]
    formatter = ProcessorFormatter(foreign_pre_chain=shared, processors=last)
    private_dir(path.parent)
    file = _PrivateFileHandler(path, maxBytes=5_000_000, backupCount=2)
    handlers: list[logging.Handler] = [logging.StreamHandler(), file] if echo else [file]
    for handler in handlers:
        handler.setFormatter(formatter)
    # On a full disk, logging would otherwise print the unredacted record.
    logging.raiseExceptions = False
    logging.basicConfig(handlers=handlers, level=logging.WARNING, force=True)
    logging.getLogger("dsh_lark").setLevel(logging.INFO)


def silence() -> None:
    """For a short command, whose errors are reported to the terminal instead."""
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    logging.getLogger().addHandler(logging.NullHandler())


def explain(error: Exception, event: str) -> Text:
    """Logs a failure, and returns what to tell the user about it."""
    while isinstance(error, ExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    if isinstance(error, UserError):
        log.warning(event, reason=str(error))
        return error.text
    log.error(event, exc_info=error)
    return texts.UNEXPECTED(detail=clip(redact(f"{type(error).__name__}: {error}"), 200))


@contextmanager
def contained(event: str) -> Iterator[None]:
    """Keeps the failure of one event or one run from ending the process."""
    try:
        yield
    except Exception as error:
        explain(error, event)
