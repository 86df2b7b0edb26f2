"""Secrets live in the system keyring, or in a 0600 file where none is usable. Every call may block."""

from contextlib import suppress
from pathlib import Path

from dsh_lark.config.file import edit_json, read_json
from dsh_lark.config.settings import Settings
from dsh_lark.core.redact import remember
from dsh_lark.system.logs import log

APP_SECRET = "app-secret"
MODEL_KEY = "DEEPSEEK_API_KEY"

_last_read: dict[tuple[Path, str], tuple[object, str]] = {}
"""What this process last had of each secret, with the version of the file at that time."""


class Secrets:
    """The file lists every name, with null for a value that the keyring holds: a keyring cannot be listed."""

    def __init__(self, settings: Settings) -> None:
        self.path = settings.state_dir / "secrets.json"
        self._service = f"dsh-lark:{settings.state_dir}"

    def names(self) -> list[str]:
        return sorted(read_json(self.path))

    def get(self, name: str) -> str:
        """Empty if it is not stored. A keyring that has locked since this process read it does no harm."""
        if name not in self.names():
            return ""
        version, (read_at, value) = self._version(), _last_read.get((self.path, name), (None, ""))
        if read_at != version and (fetched := self.fetch(name)):
            _last_read[self.path, name] = version, (value := fetched)
        return value

    def fetch(self, name: str) -> str:
        """As a new process would find it: empty if it is not stored, or the keyring is locked."""
        value = read_json(self.path).get(name, "")
        if value is None:
            import keyring

            try:
                value = keyring.get_password(self._service, name)
            except Exception as error:  # Backends raise their own types.
                log.warning("keyring_unreadable", name=name, reason=error)
        _remember(name, value or "")
        return value or ""

    def set(self, name: str, value: str) -> bool:
        """Returns whether the keyring took it."""
        import keyring

        _remember(name, value)
        in_keyring = False
        with suppress(Exception):
            keyring.set_password(self._service, name, value)
            in_keyring = keyring.get_password(self._service, name) == value
        with edit_json(self.path) as stored:
            stored[name] = None if in_keyring else value
        _last_read[self.path, name] = self._version(), value
        return in_keyring

    def remove(self, name: str) -> None:
        _last_read.pop((self.path, name), None)
        with edit_json(self.path) as stored:
            if stored.pop(name, "") is None:
                import keyring

                with suppress(keyring.errors.KeyringError):
                    keyring.delete_password(self._service, name)

    def _version(self) -> object:
        status = self.path.stat()
        return status.st_ino, status.st_mtime_ns


def _remember(name: str, value: str) -> None:
    """A key that was replaced may still work, so it stays masked. A login is replaced at every start of its server."""
    remember(value, series="" if name.isupper() else name)
