"""Credentials cached for a takeover, since by then the keyring may be locked or a file damaged."""

from dataclasses import dataclass

import anyio

from dsh_lark.agents import built_in_launch, launch_for
from dsh_lark.config.fallback import standing_access
from dsh_lark.config.load import app_secret
from dsh_lark.config.providers import BUILT_IN, key_variable, stored_key_address
from dsh_lark.config.secrets import APP_SECRET, MODEL_KEY, Secrets
from dsh_lark.config.settings import PREFIX, Settings
from dsh_lark.dsh.launch import Launch
from dsh_lark.system.logs import contained

_LENT_AS = {APP_SECRET: f"{PREFIX}APP_SECRET", MODEL_KEY: key_variable(BUILT_IN)}
_KEYRING_SECONDS = 2
"""A locked keyring may wait for ever, on a dialogue that nobody sees."""


@dataclass(slots=True)
class Outage:
    """One period of the daemon being down, across failed retries, so that the admins are told once."""

    told: bool = False


class CredentialCache:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.access = standing_access(settings)
        self.withholds_key = False
        """Whether the last `launch` left out the stored DeepSeek key."""
        self._launch: Launch | None = None
        self._known: dict[str, str] = {}
        self._locked: set[str] = set()
        self._reading = False

    @property
    def lent(self) -> dict[str, str]:
        """Environment variables with the cached secrets that the keyring no longer gives."""
        named = {_LENT_AS.get(name, name): self._known[name] for name in self._locked}
        return {name: value for name, value in named.items() if name.isupper()}

    def secret(self) -> str:
        """The app secret. If none is set or cached, this asks the keyring again, and may block."""
        return self.settings.app_secret.get_secret_value() or self._known.get(APP_SECRET) or app_secret(self.settings)

    def launch(self) -> Launch:
        """dsh's launch settings. With none cached it may block, and leaves out providers whose file is damaged."""
        self.withholds_key = False
        if self._launch:
            return self._launch
        with contained("providers_not_read"):
            return launch_for(self.settings)
        address = stored_key_address(self.settings)
        self.withholds_key = address is None
        return built_in_launch(self.settings, address)

    async def refresh(self) -> None:
        if not self._reading:
            self._reading = True
            with anyio.move_on_after(_KEYRING_SECONDS):
                await anyio.to_thread.run_sync(self._read, abandon_on_cancel=True)

    def _read(self) -> None:
        with contained("access_not_read"):
            self.access = standing_access(self.settings)
        with contained("secrets_not_read"):
            secrets = Secrets(self.settings)
            names = secrets.names()
            self._locked = self._known.keys() & names
            for name in names:
                if value := secrets.fetch(name):
                    self._known[name] = value
                    self._locked = self._locked - {name}
            if not self._locked:
                self._launch = launch_for(self.settings)
        self._reading = False
