"""Adapters that drive an agent. Each is imported only when chosen."""

from collections.abc import Sequence
from importlib import import_module

from dsh_lark.config.load import agent_environment
from dsh_lark.config.settings import Settings
from dsh_lark.core.agent import Adapter, Route, ToolSpec
from dsh_lark.dsh.launch import Launch, bundled


def launch_for(settings: Settings) -> Launch:
    """It may block on the keyring."""
    custom = settings.dsh_command or settings.dsh_args
    return Launch(
        home=settings.dsh_dir,
        scratch=settings.state_dir / "runtime",
        env=agent_environment(settings),
        owner=str(settings.state_dir),
        grace=settings.stop_grace_ms / 1000,
        program=(settings.dsh_command or bundled(), *settings.dsh_args) if custom else (),
        route=Route(settings.provider, settings.model),
        max_tokens=settings.max_tokens,
    )


def create_adapter(name: str, settings: Settings, launch: Launch, tools: Sequence[ToolSpec] = ()) -> Adapter:
    """The module `agents.<name>.adapter` has a `create` with these three arguments."""
    adapter: Adapter = import_module(f"dsh_lark.agents.{name}.adapter").create(settings, launch, tools)
    return adapter
