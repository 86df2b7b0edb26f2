"""The `dsh-lark` program. Each command imports what it needs only when it runs, so that `--help` stays quick."""

import click

from dsh_lark import __version__
from dsh_lark.cli import demo, key, operate, run, send, setup, web


@click.group(
    commands=[setup.setup, run.run, send.send, *operate.COMMANDS, key.key, web.web, demo.demo],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="dsh-lark")
def main() -> None:
    """DeepSeek Harness coding agents in Feishu and Lark chats."""
