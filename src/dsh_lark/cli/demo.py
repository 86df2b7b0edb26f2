import os

import click

from dsh_lark.cli.common import failure
from dsh_lark.core.text import Locale, UserError


def _system_language() -> Locale:
    import locale

    name = os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


@click.command()
@click.option(
    "--lang",
    type=click.Choice(["zh", "en"], case_sensitive=False),
    default=_system_language,
    help="The bot's language.  [default: the system's]",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The page's port.  [default: a free one]"
)
@click.option("--scripted", is_flag=True, help="Use the scripted model even if DEEPSEEK_API_KEY is set.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def demo(lang: Locale, port: int, scripted: bool, no_browser: bool) -> None:
    """Try the bot in a browser, with no Feishu app and no key."""
    from dsh_lark.demo import process

    key = "" if scripted else os.environ.get("DEEPSEEK_API_KEY", "").strip()
    try:
        process.run(process.Options(lang, port, key, opens_browser=not no_browser))
    except* UserError as group:
        raise failure(group, lang) from None
