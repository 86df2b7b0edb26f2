from typing import TYPE_CHECKING

import click

from dsh_lark.cli.common import with_settings

if TYPE_CHECKING:
    from dsh_lark.config.settings import Settings


@click.command()
@click.option("--app-id", metavar="ID", help="Use an existing app instead of creating one by QR code.")
@click.option("--app-secret", metavar="SECRET", help="Its secret. Safer: DSH_LARK_APP_SECRET, or the prompt.")
@click.option("--tenant", metavar="NAME", help="feishu or lark.")
@click.option("--admin", "admins", metavar="OPEN_ID", help="Admins to add, comma-separated.")
@click.option("--workspace", metavar="DIR", help="The folder that a chat starts in.")
@click.option("--model-key", metavar="KEY", help="The DeepSeek API key. Safer: DEEPSEEK_API_KEY, or the prompt.")
@click.option("--new-app", is_flag=True, help="Scan again, replacing the configured app.")
@with_settings("app_id", "app_secret", "tenant", "admins", "workspace")
def setup(settings: "Settings", model_key: str | None, new_app: bool) -> None:
    """Connect a Feishu or Lark app, and choose a workspace and model key. It can be run again."""
    from dsh_lark.cli import messages
    from dsh_lark.cli.wizard import Wizard

    settings = Wizard(settings).run(model_key or "", new_app=new_app)
    click.echo(messages.START_IT.render(settings.language))
