import sys
from typing import TYPE_CHECKING

import click

from dsh_lark.cli.common import with_settings

if TYPE_CHECKING:
    from dsh_lark.config.settings import Settings


@click.group()
def key() -> None:
    """Store, list or remove model keys. A running bot takes a change up with its next turn."""


@key.command("set")
@click.argument("provider", default="deepseek")
@with_settings()
def set_key(settings: "Settings", provider: str) -> None:
    """Store PROVIDER's key (by default DeepSeek's), from a hidden prompt or standard input."""
    from dsh_lark.config import texts
    from dsh_lark.config.providers import Provider, ProviderFile, clean_key, provider_id, store_key
    from dsh_lark.system.files import decode

    name = provider_id(provider)
    known = ProviderFile(settings).read().providers.get(name)
    asking = texts.ASK_KEY(id=name).render(settings.language)
    typed = click.prompt(asking, hide_input=True) if sys.stdin.isatty() else decode(sys.stdin.buffer.read(8192))
    store_key(settings, name, known or Provider(), clean_key(typed or ""))
    click.echo((texts.KEY_STORED if known else texts.KEY_AWAITS_PROVIDER)(id=name).render(settings.language))


@key.command("list")
@with_settings()
def list_keys(settings: "Settings") -> None:
    """Show where each provider's key comes from, and never the key."""
    from dsh_lark.config.providers import key_report

    click.echo(key_report(settings).render(settings.language))


@key.command("remove")
@click.argument("provider")
@with_settings()
def remove_key(settings: "Settings", provider: str) -> None:
    """Remove PROVIDER's stored key."""
    from dsh_lark.config.providers import forget_key

    click.echo(forget_key(settings, provider).render(settings.language))
