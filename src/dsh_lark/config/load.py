"""Flags win over variables, then `<home>/.env`, then `config.json`, then defaults."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dsh_lark.config import last_good, proxies, texts
from dsh_lark.config.dotenv import parse_dotenv
from dsh_lark.config.file import ConfigFile
from dsh_lark.config.secrets import APP_SECRET, Secrets
from dsh_lark.config.settings import PREFIX, Settings
from dsh_lark.config.values import unquoted
from dsh_lark.core.redact import remember
from dsh_lark.core.text import Text, UserError


def load_settings(**flags: Any) -> Settings:
    given = {name: value for name, value in flags.items() if value is not None}
    outer = _validate(given)
    dotenv = parse_dotenv(path := outer.home / ".env")
    written = {name: value for name, value in _prefixed(dotenv.values).items() if name not in outer.model_fields_set}
    explicit = {**written, **outer.model_dump(exclude_unset=True), "home": outer.home}
    config = ConfigFile(outer.home)
    explicit["profile"] = explicit.get("profile") or config.active_profile()
    stored = _stored(config, explicit["profile"])
    if explicit.get("app_id", stored.get("app_id")) != stored.get("app_id"):
        stored.pop("app_secret", None)  # It belongs to another app.
    origins = {name: texts.IN_FILE(path=config.path) for name in stored.keys() - explicit}
    for name in written:
        origins[name] = texts.ON_LINE(path=path, line=dotenv.lines.get(_variable(name)))
    settings = _validate({**stored, **explicit}, origins)
    remember(settings.app_secret.get_secret_value())
    return settings


def read_dotenv(home: Path) -> dict[str, str]:
    return parse_dotenv(home / ".env").values


def usable_dotenv(settings: Settings) -> dict[str, str]:
    """`.env`, or its last good copy. Skipping only a bad line could part a key from its address."""
    try:
        return read_dotenv(settings.home)
    except UserError:
        if not (saved := last_good.read(settings.state_dir, "dotenv")):
            raise
        return dict(saved["values"])


def agent_environment(settings: Settings) -> dict[str, str]:
    """Stored keys over our environment over `<home>/.env`, without our own settings. It may block on the keyring."""
    secrets = Secrets(settings)
    keys = {name: secrets.get(name) for name in secrets.names() if name.isupper()}
    layers = (usable_dotenv(settings), os.environ, keys)
    merged = {name: value for layer in layers for name, value in layer.items() if value}
    merged |= proxies.tidied(merged)
    for name, value in merged.items():
        if name.upper().endswith(("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")):
            remember(value)
    ours = settings.app_secret.get_secret_value()
    return {name: value for name, value in merged.items() if value != ours and not name.upper().startswith(PREFIX)}


def app_secret(settings: Settings) -> str:
    """It may block on the keyring."""
    if not settings.app_id:
        raise UserError(texts.NOT_SET_UP)
    if secret := settings.app_secret.get_secret_value() or Secrets(settings).get(APP_SECRET):
        return secret
    raise UserError(texts.NO_APP_SECRET(app_id=settings.app_id))


def check_workspace(path: Path, settings: Settings) -> None:
    home = settings.home
    if path.is_relative_to(settings.worktree_dir):
        raise UserError(texts.WORKSPACE_AMONG_WORKTREES(path=path))
    if home.is_relative_to(path) or path.is_relative_to(home):
        raise UserError(texts.WORKSPACE_HOLDS_HOME(path=path, home=home))


def _prefixed(variables: dict[str, str]) -> dict[str, str]:
    return {name.removeprefix(PREFIX).lower(): value for name, value in variables.items() if name.startswith(PREFIX)}


def _stored(config: ConfigFile, name: str) -> dict[str, Any]:
    profile = config.profile(name)
    values = {
        "tenant": profile.get("tenant"),
        "app_id": profile["accounts"].get("appId"),
        "app_secret": profile["accounts"].get("appSecret"),
        "workspace": profile["workspaces"].get("default"),
        "model": profile["preferences"].get("model"),
        "stop_grace_ms": profile["preferences"].get("stopGraceMs"),
        "run_timeout_ms": profile["preferences"].get("runTimeoutMs"),
    }
    stripped = {key: unquoted(value) if isinstance(value, str) else value for key, value in values.items()}
    return {key: value for key, value in stripped.items() if value not in (None, "")}


def _validate(values: dict[str, Any], origins: Mapping[str, Text] = {}) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        field, cause = str(first["loc"][0]), first.get("ctx", {}).get("error")
        detail = cause.args[0] if isinstance(cause, ValueError) else first["msg"]
        if isinstance(cause, UnicodeError):
            detail = texts.NOT_IN_LOCALE
        raise UserError(texts.BAD_SETTING(name=_variable(field), where=origins.get(field, ""), detail=detail)) from None


def _variable(field: str) -> str:
    return f"{PREFIX}{field.upper()}"
