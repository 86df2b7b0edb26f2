"""Keeps the configuration that worked, and falls back to it when the present one cannot be read. All of it blocks."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import PydanticBaseSettingsSource

from dsh_lark.config import last_good, texts, values
from dsh_lark.config.access import LISTS, Access, ListName, stored_lists
from dsh_lark.config.file import ConfigFile
from dsh_lark.config.load import load_settings, read_dotenv
from dsh_lark.config.settings import PREFIX, Settings
from dsh_lark.core.redact import remember
from dsh_lark.core.text import Text, UserError
from dsh_lark.system.logs import contained

_SECRET_VARIABLE = f"{PREFIX}APP_SECRET"


class _Saved(Settings):
    """Takes nothing from the environment, which may be what is wrong."""

    @classmethod
    def settings_customise_sources(cls, *_args: Any, **sources: Any) -> tuple[PydanticBaseSettingsSource, ...]:
        return (sources["init_settings"],)


def keep(settings: Settings) -> None:
    """The app secret is copied only if it stands in a file already."""
    with contained("last_good_not_saved"):
        saved = settings.model_dump(mode="json", exclude_unset=True, exclude={"home", "app_secret"})
        if not os.environ.get(_SECRET_VARIABLE) and (secret := settings.app_secret.get_secret_value()):
            saved["app_secret"] = secret
        last_good.write(settings.state_dir, "settings", saved)
        Access(settings).keep()
        last_good.write(settings.state_dir, "dotenv", {"values": read_dotenv(settings.home)})


def saved_settings(home: str | Path | None, profile: str | None) -> Settings | None:
    """With no profile named, there must be only one that has connected."""
    with suppress(UserError, ValidationError):
        typed = home or os.environ.get(f"{PREFIX}HOME") or Settings.model_fields["home"].default
        folder = values.path(str(typed)).resolve()
        named = profile or os.environ.get(f"{PREFIX}PROFILE")
        states = [state for state in folder.glob("state/*") if named in (None, "", state.name)]
        if len(found := [saved for state in states if (saved := last_good.read(state, "settings"))]) == 1:
            settings = _Saved(**{"app_secret": os.environ.get(_SECRET_VARIABLE, ""), **found[0], "home": folder})
            remember(settings.app_secret.get_secret_value())
            return settings
    return None


def load_or_saved(**flags: Any) -> Settings:
    """Flags that are settings are never passed over, so with one of them an error stands."""
    if any(value for name, value in flags.items() if name not in ("home", "profile")):
        return load_settings(**flags)
    try:
        settings = load_settings(**flags)
    except UserError:
        if not (saved := saved_settings(flags.get("home"), flags.get("profile"))):
            raise
        return saved
    # A mistyped key in `config.json` loses the app, and raises nothing.
    has_lost_app = not settings.app_id and ConfigFile(settings.home).path.exists()
    return (saved_settings(settings.home, settings.profile) if has_lost_app else None) or settings


def problem(settings: Settings) -> Text | None:
    """Why the present configuration of this bot cannot be used."""
    try:
        _present_access(settings)
    except UserError as error:
        return error.text
    return None


def standing_access(settings: Settings) -> Access:
    """The present lists. Failing that the last good ones, less everyone whom a readable source has dropped since."""
    with suppress(UserError):
        (access := _present_access(settings)).keep()
        return access
    saved = last_good.read(settings.state_dir, "access")
    stored, given = saved.get("stored", {}), saved.get("given", {})
    before = {name: {*stored.get(name, ()), *given.get(name, ())} for name in LISTS}
    with suppress(UserError):
        stored = stored_lists(settings)
    now = {name: before[name] & {*stored.get(name, ()), *_given(settings, name, given.get(name, []))} for name in LISTS}
    if before["admins"] and not now["admins"]:
        now["allowed_users"] = set()  # Or safe mode would pass to them.
    return Access(settings.model_copy(update={name: tuple(ids) for name, ids in now.items()}), stored={})


def _present_access(settings: Settings) -> Access:
    present = load_settings(home=settings.home, profile=settings.profile)
    if settings.app_id and not present.app_id:
        raise UserError(texts.NOT_SET_UP)
    return Access(present)


def _given(settings: Settings, name: ListName, otherwise: list[str]) -> list[str]:
    variable = f"{PREFIX}{name.upper()}"
    try:
        return values.ids(os.environ.get(variable) or read_dotenv(settings.home).get(variable, ""))
    except UserError:
        return otherwise
