"""One scope's archives: Markdown and JSONL in a git repository, one commit each. Every call blocks."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from dsh_lark.core.chat import Json
from dsh_lark.core.redact import redact
from dsh_lark.git.process import Git, is_installed, make_directory
from dsh_lark.store import Job
from dsh_lark.system.files import write_private

_STAMP = "%Y%m%d-%H%M%S"
_AUTHOR = {"user.name": "dsh-lark", "user.email": "dsh-lark@localhost", "gc.auto": "0", "maintenance.auto": "false"}


@dataclass(frozen=True, slots=True)
class Archive:
    markdown: Path

    @property
    def id(self) -> str:
        return self.markdown.stem

    @property
    def files(self) -> tuple[Path, Path]:
        return self.markdown, self.markdown.with_suffix(".jsonl")

    @property
    def made_at(self) -> datetime:
        return datetime.strptime(self.id, _STAMP).replace(tzinfo=UTC)

    def title(self) -> str:
        with self.markdown.open(encoding="utf-8", errors="replace") as file:
            return file.readline(300).removeprefix("# ").strip()


class ArchiveFolder:
    """The files decide what exists. The git history is rewritten to match them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def archives(self) -> list[Archive]:
        """Oldest first."""
        return [Archive(path) for path in sorted(self.folder.glob("*.md")) if re.fullmatch(r"\d{8}-\d{6}", path.stem)]

    def add(self, title: str, turns: Sequence[Job], zone: tzinfo | None = None) -> Archive:
        after = [archive.made_at + timedelta(seconds=1) for archive in self.archives()[-1:]]
        archive = Archive(self.folder / f"{max([datetime.now(UTC), *after]):{_STAMP}}.md")
        said = [message for turn in turns for message in _messages(turn, zone)]
        write_private(archive.files[1], "".join(json.dumps(message, ensure_ascii=False) + "\n" for message in said))
        sections = (f"## {item.get('sender', item['role'])} · {item['time']}\n\n{item['text']}\n" for item in said)
        write_private(archive.markdown, "\n".join([f"# {' '.join(redact(title).split())}\n", *sections]))
        return archive

    def tidy(self, most: int, days: int) -> int:
        """Prunes by count and age, commits what is new, and returns how many archives went."""
        archives, now = self.archives(), datetime.now(UTC)
        kept = [archive for archive in archives[-most:] if not days or (now - archive.made_at).days < days]
        for archive in archives:
            for file in () if archive in kept else reversed(archive.files):
                file.unlink(missing_ok=True)
        if self.folder.is_dir() and is_installed():
            self._commit(kept)
        return len(archives) - len(kept)

    def _commit(self, archives: Sequence[Archive]) -> None:
        directory = self.folder / ".git"
        git = Git(directory, self.folder, directory / "index", directory / "objects", _AUTHOR)
        if not (directory / "HEAD").exists():
            make_directory(directory, {})
            git("symbolic-ref", "HEAD", "refs/heads/main")
        (directory / "index.lock").unlink(missing_ok=True)  # Only a crash leaves one, since nobody else writes here.
        committed = set(git.attempt("ls-tree", "--name-only", "HEAD", expect=(0, 128))[1].split())
        # A pruned archive would live on in the history, so the history is made again without it.
        if is_stale := any(not (self.folder / name).exists() for name in committed):
            git("update-ref", "-d", "HEAD")
            git("read-tree", "--empty")
        for archive in archives:
            if is_stale or archive.markdown.name not in committed:
                git("add", "--", *(file.name for file in archive.files if file.exists()))
                message = f"{archive.id} {archive.title()}"
                git("commit", "--quiet", f"--date={archive.made_at.isoformat()}", "--file=-", stdin=message)
        if is_stale:
            git("reflog", "expire", "--expire=all", "--all")
            git("gc", "--quiet", "--prune=now")


def _messages(turn: Job, zone: tzinfo | None) -> Iterator[Json]:
    message = turn.message
    shared = {"turn": turn.number, "time": datetime.fromtimestamp(int(message.created_at)).astimezone(zone).isoformat()}
    text = redact(message.text) or turn.label
    yield {**shared, "role": "user", "sender": message.sender, "text": text, "outcome": turn.outcome}
    if turn.answer:
        yield {**shared, "role": "assistant", "text": redact(turn.answer)}
