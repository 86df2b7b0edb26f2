"""`dsh-lark upgrade`. It imports all that it needs first, since the files change under it."""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import anyio
import click

from dsh_lark import __version__
from dsh_lark.cli import texts
from dsh_lark.cli.control import Control
from dsh_lark.core.text import Text, UserError, join, translated
from dsh_lark.lifecycle import source
from dsh_lark.lifecycle.health import examine
from dsh_lark.lifecycle.installation import Installation
from dsh_lark.store import version_of

_OF_THE_OLD_PROCESSES = ("connection", "service", "rival")


class Upgrade:
    def __init__(self, control: Control, *, yes: bool, restart: bool, guardian: bool) -> None:
        self._control, self._settings = control, control.settings
        self._yes, self._restart, self._guardian = yes, restart, guardian
        self._installation = Installation()
        self._database = self._settings.database_file

    def run(self, package: str | None, *, check: bool, force: bool) -> None:
        offer = source.named(package) if package is not None else source.newest(self._settings.upgrade_registry)
        news = (texts.AVAILABLE if offer.version else texts.NAMED) if offer.is_new else texts.UP_TO_DATE
        self._control.say(news(current=__version__, version=offer.version, source=offer.source))
        if check or not (offer.is_new or force):
            return
        self._confirm(texts.ASK_UPGRADE)
        with self._installation.alone():
            self._replace(offer)

    def roll_back(self) -> None:
        version = self._installation.previous()["versions"][source.NAME]
        self._confirm(texts.ASK_ROLLBACK(version=version))
        with self._installation.alone():
            self._undo()
        self._control.say(texts.ROLLED_BACK(version=version))
        if self._restart:
            self._bounce()
        else:
            self._control.say(texts.RESTART_NEXT)

    def _replace(self, offer: source.Offer) -> None:
        """Installs the offer, and undoes that if a check fails that passed before."""
        known: dict[str, Text] = {}
        with suppress(UserError):
            known = self._failures()
        self._installation.save(offer, formats={str(self._database): str(version_of(self._database))})
        restarted = False
        try:
            self._control.say(texts.INSTALLING)
            self._installation.install(offer)
            if broken := [text for name, text in self._failures().items() if name not in known]:
                raise UserError(join("\n", broken))
            if restarted := self._restart:
                self._bounce()
        except (UserError, KeyboardInterrupt) as error:
            self._undo()
            if restarted:
                with suppress(UserError):  # The first failure is the one to report.
                    self._bounce()
            if isinstance(error, UserError):
                raise UserError(texts.UPGRADE_UNDONE(version=__version__, reason=error.text)) from None
            raise
        self._control.say(texts.UPGRADED(version=self._installation.versions()[source.NAME]))
        if not self._restart:
            self._control.say(texts.RESTART_NEXT)

    def _undo(self) -> None:
        """Restores the previous version. A database that the newer one migrated is set aside for its backup."""
        before = self._installation.previous()["formats"].get(str(self._database))
        backup = Path(f"{self._database}.v{before}.backup")
        self._installation.restore()
        if backup.exists() and str(version_of(self._database)) != before:
            self._control.stop()
            aside = f"{self._database}.newer-{time.time_ns()}"
            for file in self._database.parent.glob(f"{self._database.name}*"):
                if (suffix := file.name.removeprefix(self._database.name)) in ("", "-wal", "-shm"):
                    file.rename(aside + suffix)
            shutil.copy(backup, self._database)
            self._control.say(texts.DATABASE_RESTORED(path=aside))

    def _bounce(self) -> None:
        if self._guardian:
            self._control.start("restart")
        else:
            self._control.restart_daemon_alone()

    def _failures(self) -> dict[str, Text]:
        checks = anyio.run(examine, self._settings.flags)
        failed = (check for check in checks if check["status"] == "fail" and check["name"] not in _OF_THE_OLD_PROCESSES)
        return {check["name"]: translated(**check["detail"]) for check in failed}

    def _confirm(self, question: Text) -> None:
        if self._yes:
            return
        if not (sys.stdin and sys.stdin.isatty()):
            raise UserError(texts.NEEDS_YES)
        click.confirm(question.render(self._settings.language), abort=True)
