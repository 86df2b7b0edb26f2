import sys
from typing import TYPE_CHECKING

import click

from dsh_lark.cli import messages
from dsh_lark.cli.common import with_settings

if TYPE_CHECKING:
    from dsh_lark.config.settings import Settings


@click.command()
@click.option("--workspace", metavar="DIR", help="The folder that a chat starts in.")
@click.option("--adapter", metavar="NAME", help="sdk, acp, web or headless.")
@with_settings("workspace", "adapter")
def run(settings: "Settings") -> None:
    """Run the bot in the foreground."""
    if settings.disabled:
        click.echo(messages.DISABLED.render(settings.language))
        return
    if not settings.app_id and sys.stdin and sys.stdin.isatty():
        from dsh_lark.cli.wizard import Wizard

        settings = Wizard(settings).run()
    from dsh_lark.daemon import process

    process.run(settings)
