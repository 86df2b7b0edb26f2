"""The address that the stored DeepSeek key was given for. It is kept apart, so that it outlives `providers.json`."""

import hashlib
import json
from contextlib import suppress

from dsh_lark.config.file import read_json
from dsh_lark.config.settings import Settings
from dsh_lark.core.text import UserError
from dsh_lark.system.files import write_private


class KeyAddress:
    """An empty address is dsh's default one. Every call blocks."""

    def __init__(self, settings: Settings, key: str) -> None:
        self._path = settings.state_dir / "key-addresses" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"

    def get(self) -> str | None:
        with suppress(UserError, KeyError):
            return str(read_json(self._path)["base_url"])
        return None

    def set(self, base_url: str) -> None:
        write_private(self._path, json.dumps({"base_url": base_url}))
