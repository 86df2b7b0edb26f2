"""A keyring backend in a file under HOME. It is locked while `keyring.locked` is there."""

import json
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked


class FileKeyring(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        return self._read().get(f"{service}/{username}")

    def set_password(self, service, username, password):
        (Path.home() / "keyring.json").write_text(json.dumps({**self._read(), f"{service}/{username}": password}))

    def _read(self):
        if (Path.home() / "keyring.locked").exists():
            raise KeyringLocked("The keyring is locked")
        path = Path.home() / "keyring.json"
        return json.loads(path.read_text()) if path.exists() else {}
