"""Secrets live in the system keyring, or in a 0600 file where none is usable. Every call may block."""

from contextlib import suppress

from dsh_lark.config.file import edit_json, read_json
from dsh_lark.config.settings import Settings
from dsh_lark.core.redact import remember
from dsh_lark.system.logs import log

APP_SECRET = "app-secret"
MODEL_KEY = "DEEPSEEK_API_KEY"


class Secrets:
    """The file lists every name, with null for a value that the keyring holds: a keyring cannot be listed."""

    def __init__(self, settings: Settings) -> None:
        self.path = settings.state_dir / "secrets.json"
        self._service = f"dsh-lark:{settings.state_dir}"

    def names(self) -> list[str]:
        return sorted(read_json(self.path))

    def get(self, name: str) -> str:
        """Empty if it is not stored, or the keyring is locked."""
        value = read_json(self.path).get(name, "")
        if value is None:
            import keyring

            try:
                value = keyring.get_password(self._service, name)
            except Exception as error:  # Backends raise their own types.
                log.warning("keyring_unreadable", name=name, reason=error)
        remember(value or "")
        return value or ""

    def set(self, name: str, value: str) -> bool:
        """Returns whether the keyring took it."""
        import keyring

        remember(value)
        in_keyring = False
        with suppress(Exception):
            keyring.set_password(self._service, name, value)
            in_keyring = keyring.get_password(self._service, name) == value
        with edit_json(self.path) as stored:
            stored[name] = None if in_keyring else value
        return in_keyring

    def remove(self, name: str) -> None:
        with edit_json(self.path) as stored:
            if stored.pop(name, "") is None:
                import keyring

                with suppress(keyring.errors.KeyringError):
                    keyring.delete_password(self._service, name)
