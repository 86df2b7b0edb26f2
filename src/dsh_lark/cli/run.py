import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from dsh_lark.cli import texts
from dsh_lark.cli.common import with_settings
from dsh_lark.system.startup import importing

if TYPE_CHECKING:
    from dsh_lark.config.settings import Settings


def run_options(command: Callable[..., None], *, or_saved: bool = False) -> Callable[..., None]:
    """What `run` and `guardian run` share."""
    for option in (
        with_settings("workspace", "adapter", or_saved=or_saved),
        click.option("--background", is_flag=True, hidden=True),
        click.option("--adapter", metavar="NAME", help="sdk, acp, web or headless."),
        click.option("--workspace", metavar="DIR", help="The folder that a chat starts in."),
    ):
        command = option(command)
    return command


guardian_options = partial(run_options, or_saved=True)


def guard(settings: "Settings", *, background: bool = False) -> None:
    from dsh_lark.guardian import watch

    for name in ("workspace", "adapter"):
        if click.get_current_context().params[name]:
            os.environ[f"DSH_LARK_{name.upper()}"] = str(getattr(settings, name))  # For the daemon to inherit.
    watch.run(settings, background=background)


@click.command()
@run_options
def run(settings: "Settings", background: bool) -> None:
    """Run the bot in the foreground."""
    from dsh_lark.lifecycle.presence import Presence, disown

    disown()
    presence = Presence(settings.state_dir)
    if settings.disabled:
        click.echo(texts.DISABLED.render(settings.language))
        if background:
            presence.ask("stop")
        return
    if not settings.app_id and sys.stdin and sys.stdin.isatty():
        from dsh_lark.cli.wizard import Wizard

        settings = Wizard(settings).run()
    with importing():
        from dsh_lark.daemon import process
    from dsh_lark.system.signals import signalled_again

    process.run(settings, background=background)
    if presence.asked()["wish"] == "safe" and not presence.holds("guardian"):
        if signalled_again():
            presence.ask("")
        else:
            guard(settings, background=background)
