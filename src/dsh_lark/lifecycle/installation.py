"""Replaces the installed copy, and keeps the one before it. Everything here blocks."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import Distribution, distribution, distributions
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from dsh_lark.core.chat import Json
from dsh_lark.core.text import UserError
from dsh_lark.lifecycle import texts
from dsh_lark.lifecycle.presence import read_note
from dsh_lark.lifecycle.source import NAME, Offer
from dsh_lark.system.programs import output_of

_INSTALL_SECONDS = 1800


class Installation:
    """The installed copy. The previous one is kept as files, since its source may have changed or be unreachable."""

    def __init__(self) -> None:
        self._site = Path(str(distribution(NAME).locate_file("")))
        self._saved = self._site / f"{NAME}.previous"
        self._note = self._saved / "note.json"

    @contextmanager
    def alone(self) -> Iterator[None]:
        try:
            with FileLock(self._site / f"{NAME}.lock", timeout=0):
                yield
        except OSError as error:  # A lock that is taken is one too.
            raise UserError(texts.CANNOT_REPLACE(detail=error)) from error

    def save(self, offer: Offer, **notes: object) -> None:
        if offer.checkout:
            git = ("git", "-C", offer.checkout)
            if output_of(*git, "status", "--porcelain", "--untracked-files=no"):
                raise UserError(texts.CHECKOUT_CHANGED(path=offer.checkout))
            notes |= {"checkout": str(offer.checkout), "commit": output_of(*git, "rev-parse", "HEAD")}
        shutil.rmtree(self._saved, ignore_errors=True)
        self._saved.mkdir()
        for path in self._own(self._site):
            _copy(path, self._saved)
        self._note.write_text(json.dumps({"versions": self.versions(), **notes}), "utf-8")

    def install(self, offer: Offer) -> None:
        if offer.checkout:
            output_of("git", "-C", offer.checkout, "merge", "--ff-only", "@{upstream}")
        # In two steps, so that a commit with the same version is installed, and dsh is not fetched again for it.
        _install(*offer.options, "--force-reinstall", "--no-deps", *offer.target)
        _install(*offer.options, "--", *self._installed()[NAME].requires or ())

    def previous(self) -> Json:
        if not (note := read_note(self._note)):
            raise UserError(texts.NO_PREVIOUS)
        return note

    def restore(self) -> None:
        note, now = self.previous(), self.versions()
        if "checkout" in note:
            output_of("git", "-C", note["checkout"], "reset", "--keep", note["commit"])
        for path in self._own(self._site):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path in self._own(self._saved):
            _copy(path, self._site)
        changed = {name: old for name, old in note["versions"].items() if name != NAME and now.get(name) != old}
        if pins := [f"{name}=={old}" for name, old in changed.items()]:
            _install("--no-deps", *pins)
        shutil.rmtree(self._saved)

    def _own(self, folder: Path) -> list[Path]:
        return [*folder.glob("dsh_lark"), *folder.glob("dsh_lark-*.dist-info"), *folder.glob("*dsh_lark.pth")]

    def _installed(self) -> dict[str, Distribution]:
        return {found.name: found for found in distributions(path=[str(self._site)])}

    def versions(self) -> dict[str, str]:
        return {name: found.version for name, found in self._installed().items()}


def _copy(path: Path, folder: Path) -> None:
    (shutil.copytree if path.is_dir() else shutil.copy2)(path, folder / path.name)


def _install(*arguments: str) -> None:
    if find_spec("pip"):
        output_of(sys.executable, "-P", "-m", "pip", "install", *arguments, timeout=_INSTALL_SECONDS)
    elif shutil.which("uv"):
        output_of("uv", "pip", "install", "--python", sys.executable, *arguments, timeout=_INSTALL_SECONDS)
    else:
        raise UserError(texts.NO_INSTALLER(python=sys.executable))
