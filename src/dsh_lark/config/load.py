"""Flags win over variables, then `<home>/.env`, then `config.json`, then defaults."""

import io
import os
import unicodedata
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream
from pydantic import ValidationError

from dsh_lark.config import texts
from dsh_lark.config.file import ConfigFile, read_text
from dsh_lark.config.secrets import APP_SECRET, Secrets
from dsh_lark.config.settings import PREFIX, Settings
from dsh_lark.core.redact import remember
from dsh_lark.core.text import UserError


def load_settings(**flags: Any) -> Settings:
    given = {name: value for name, value in flags.items() if value is not None}
    outer = _validate(given)
    explicit = {**_prefixed(read_dotenv(outer.home)), **outer.model_dump(exclude_unset=True), "home": outer.home}
    config = ConfigFile(outer.home)
    explicit["profile"] = explicit.get("profile") or config.active_profile()
    stored = _stored(config, explicit["profile"])
    if explicit.get("app_id", stored.get("app_id")) != stored.get("app_id"):
        stored.pop("app_secret", None)  # It belongs to another app.
    settings = _validate({**stored, **explicit})
    remember(settings.app_secret.get_secret_value())
    return settings


def read_dotenv(home: Path) -> dict[str, str]:
    path = home / ".env"
    values = {}
    for entry in parse_stream(io.StringIO(read_text(path))):
        if entry.error or (entry.key and entry.value is None):
            detail = f"line {entry.original.line} is not NAME=value"
            raise UserError(texts.UNREADABLE(path=path, detail=detail))
        if entry.key and entry.value:
            values[unicodedata.normalize("NFKC", entry.key).upper()] = entry.value
    return values


def agent_environment(settings: Settings) -> dict[str, str]:
    """Stored keys over our environment over `<home>/.env`, without our own settings. It may block on the keyring."""
    secrets = Secrets(settings)
    keys = {name: secrets.get(name) for name in secrets.names() if name.isupper()}
    layers = (read_dotenv(settings.home), os.environ, keys)
    merged = {name: value for layer in layers for name, value in layer.items() if value}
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
    stripped = {key: value.strip() if isinstance(value, str) else value for key, value in values.items()}
    return {key: value for key, value in stripped.items() if value not in (None, "")}


def _validate(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(texts.BAD_SETTING(name=f"{PREFIX}{first['loc'][0]}".upper(), detail=first["msg"])) from None
