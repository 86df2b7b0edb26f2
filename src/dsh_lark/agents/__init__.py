"""Adapters that drive an agent. Each is imported only when chosen."""

from collections.abc import Sequence
from importlib import import_module

from dsh_lark.agents import providers
from dsh_lark.agents.renewal import RenewingAdapter
from dsh_lark.config.load import agent_environment
from dsh_lark.config.providers import ProviderFile
from dsh_lark.config.secrets import MODEL_KEY, Secrets
from dsh_lark.config.settings import Settings
from dsh_lark.core.agent import Adapter, Route, ToolSpec
from dsh_lark.dsh.launch import Launch, bundled


def launch_for(settings: Settings) -> Launch:
    """It may block on the keyring."""
    catalogue, environment = ProviderFile(settings).read(), agent_environment(settings)
    keys = providers.keys(catalogue, environment, Secrets(settings).get(MODEL_KEY))
    custom = settings.dsh_command or settings.dsh_args
    return Launch(
        home=settings.dsh_dir,
        scratch=settings.state_dir / "runtime",
        env={**environment, **keys},
        owner=str(settings.state_dir),
        grace=settings.stop_grace_ms / 1000,
        program=(settings.dsh_command or bundled(), *settings.dsh_args) if custom else (),
        route=catalogue.default or Route(settings.provider, settings.model),
        max_tokens=settings.max_tokens,
        overlay=providers.overlay(catalogue, keys),
    )


def create_adapter(name: str, settings: Settings, launch: Launch, tools: Sequence[ToolSpec] = ()) -> Adapter:
    """The module `agents.<name>.adapter` has a `create` with these three arguments."""
    create = import_module(f"dsh_lark.agents.{name}.adapter").create
    return RenewingAdapter(lambda fresh: create(settings, fresh, tools), launch, lambda: launch_for(settings))
