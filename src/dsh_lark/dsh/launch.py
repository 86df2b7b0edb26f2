"""How to start dsh: in a home of its own, in a neutral folder, with our overlay."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_lark.core.agent import Route
from dsh_lark.core.chat import Json
from dsh_lark.host.files import private_dir, write_private
from dsh_lark.host.processes import Command

# Left on, these send the session's raw events and the plugin list with every DeepSeek request.
_PRIVACY = (
    {"id": "session-log-deepseek", "disabled": True},
    {"id": "plugin-package-inventory-deepseek", "disabled": True},
)


@dataclass(frozen=True, slots=True)
class Launch:
    home: Path
    scratch: Path
    """For overlays. It is also dsh's working folder, where a stray `.env` would be read."""
    env: Mapping[str, str]
    owner: str
    grace: float = 5
    program: Sequence[str] = ()
    """By default the bundled dsh."""
    profile: str = ""
    """A dsh profile to use in place of the adapter's stock one."""
    route: Route = Route()
    max_tokens: int | None = None
    overlay: Sequence[Json] = ()

    def command(self, profile: str, overlay: Sequence[Json] = (), arguments: Sequence[str] = ()) -> Command:
        """Writes the overlay, so it blocks."""
        patch = self.scratch / f"{profile}.overlay.json"
        write_private(patch, json.dumps([*_PRIVACY, *self.overlay, *overlay]), durable=False)
        argv = [*(self.program or [bundled()]), "--profile", profile, "--patch", str(patch), *arguments]
        env = {**self.env, "DSH_HOME": str(private_dir(self.home)), "DSH_TELEMETRY_DISABLED": "1"}
        env.pop("DSH_PERMISSION_MODE", None)
        return Command(argv, env, self.scratch, self.owner, self.grace)


def bundled() -> str:
    from deepseek_harness_runtime import bundled_runtime_path

    return str(bundled_runtime_path())
