"""What every command shares: the settings, and how an error is reported."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from dsh_lark.core.redact import redact
from dsh_lark.core.text import Locale, UserError
from dsh_lark.system.startup import importing


def with_settings(*overrides: str, or_saved: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds `--home` and `--profile`, and passes the settings first. The options in `overrides` are settings too.

    With `or_saved`, settings that cannot be read give way to the last good ones.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option("--home", metavar="DIR", help="Folder for configuration and state.  [default: ~/.dsh-lark]")
        @click.option("--profile", metavar="NAME", help="Which bot.  [default: the active one]")
        @wraps(command)
        def run(**options: Any) -> None:
            with importing():
                from dsh_lark.config.fallback import load_or_saved, problem
                from dsh_lark.config.load import load_settings
                from dsh_lark.config.proxies import tidied

            os.environ.update(tidied(os.environ))  # For the programs that we start.
            locale: Locale = "en"
            flags = {name: options.pop(name) for name in ("home", "profile", *overrides)}
            try:
                settings = (load_or_saved if or_saved else load_settings)(**flags)
                locale = settings.language
                if or_saved and (cause := problem(settings)):
                    click.echo(redact(cause.render(locale)), err=True)
                command(settings, **options)
            except* UserError as group:
                raise failure(group, locale) from None

        return run

    return decorate


def failure(error: BaseException, locale: Locale) -> click.ClickException:
    """What to raise for a `UserError`, however deep in exception groups it lies."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    assert isinstance(error, UserError)
    return click.ClickException(redact(error.text.render(locale)))
