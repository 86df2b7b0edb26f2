"""The real program, run as a process between the two stand-ins."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from dsh_lark.demo.model import ScriptedModel
from dsh_lark.demo.platform.server import StandInPlatform

PROGRAM = (sys.executable, "-m", "dsh_lark")
_INHERITED = ("PATH", "LANG", "TZ", "TMPDIR", "SYSTEMROOT", "TEMP", "PYTHONPATH")


@dataclass
class Rig:
    folder: Path
    platform: StandInPlatform
    model: ScriptedModel

    @classmethod
    @asynccontextmanager
    async def serve(cls, folder: Path, latency: float = 0) -> AsyncIterator["Rig"]:
        async with StandInPlatform.serve(latency) as platform, ScriptedModel().serve() as model:
            rig = cls(folder, platform, model)
            rig.workspace.mkdir(parents=True, exist_ok=True)
            yield rig

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace"

    def environment(self, **settings: object) -> dict[str, str]:
        """The bot's environment: loopback addresses, and nothing of the user's. A lower-case name is a setting."""
        chosen = {
            "HOME": self.folder,
            "USERPROFILE": self.folder,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "DEEPSEEK_API_KEY": self.model.key,
            "DEEPSEEK_BASE_URL": self.model.url,
            "home": self.home,
            "workspace": self.workspace,
            "app_id": self.platform.app_id,
            "app_secret": self.platform.app_secret,
            "api_url": self.platform.url,
            "accounts_url": self.platform.url,
            "upgrade_check": False,
            "slash_panel": False,
            "monthly_quota": 0,
            **settings,
        }
        given = {name: str(value) for name, value in chosen.items() if value is not None}
        named = {name if name.isupper() else f"DSH_LARK_{name.upper()}": value for name, value in given.items()}
        return {**{name: os.environ[name] for name in _INHERITED if name in os.environ}, **named}
