"""The long-lived parts that the bridge, commands and tools share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from anyio.abc import TaskGroup

from dsh_lark.bridge.turnstile import Turnstile
from dsh_lark.config.access import Access
from dsh_lark.config.settings import Settings
from dsh_lark.core.agent import Adapter
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection
from dsh_lark.run.broker import Broker
from dsh_lark.store import Store
from dsh_lark.store.scopes import ScopeSettings
from dsh_lark.system.logs import contained


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    access: Access
    store: Store
    lark: Lark
    connection: Connection
    adapter: Adapter
    broker: Broker
    tasks: TaskGroup
    turnstile: Turnstile = field(default_factory=Turnstile)

    def spawn(self, failure: str, work: Callable[[], Awaitable[object]]) -> None:
        """Runs `work` in the background. If it raises, that is logged as `failure`."""

        async def run() -> None:
            with contained(failure):
                await work()

        self.tasks.start_soon(run)

    def workspace(self, chosen: ScopeSettings) -> Path:
        return Path(chosen.workspace) if chosen.workspace else self.settings.workspace

    def timeout_ms(self, chosen: ScopeSettings) -> int:
        return self.settings.run_timeout_ms if chosen.timeout_ms is None else chosen.timeout_ms
