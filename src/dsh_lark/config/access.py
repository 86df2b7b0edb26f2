"""Who may use the bot. The lists live outside the database, so that the guardian can read them."""

from itertools import product
from typing import Literal

from dsh_lark.config import last_good, texts, values
from dsh_lark.config.file import ConfigFile
from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import AccessLevel, Json, Person
from dsh_lark.core.text import UserError

ListName = Literal["admins", "allowed_users", "allowed_chats"]
Lists = dict[ListName, list[str]]
LISTS: dict[ListName, str] = {"admins": "admins", "allowed_users": "allowedUsers", "allowed_chats": "allowedChats"}
"""Each list's key in `config.json`."""


class Access:
    """The lists in `config.json`, plus those in the settings. `add` and `remove` block."""

    def __init__(self, settings: Settings, stored: Lists | None = None) -> None:
        self._settings = settings
        self._config = ConfigFile(settings.home)
        self._adopt(stored_lists(settings) if stored is None else stored)

    @property
    def operators(self) -> list[str]:
        """Who hears of an outage, and may use safe mode."""
        return sorted(self.lists["admins"] or self.lists["allowed_users"])

    def person(self, open_id: str, chat_id: str) -> Person:
        if not open_id:
            return Person("", AccessLevel.STRANGER)
        if open_id in self.lists["admins"]:
            return Person(open_id, AccessLevel.ADMIN)
        if open_id in self.lists["allowed_users"]:
            return Person(open_id, AccessLevel.USER)
        return Person(open_id, AccessLevel.MEMBER if chat_id in self.lists["allowed_chats"] else AccessLevel.STRANGER)

    def add(self, name: ListName, *ids: str) -> None:
        with self._config.edit(self._settings.profile) as profile:
            stored = _read(self._config, profile)
            profile["access"][LISTS[name]] = stored[name] = list(dict.fromkeys([*stored[name], *ids]))
        self._adopt(stored)
        self.keep()

    def remove(self, *ids: str) -> None:
        """Takes people or chats off every list: all of them, or none."""
        for name, entry in product(LISTS, ids):
            if entry in getattr(self._settings, name):
                raise UserError(texts.LISTED_IN_SETTINGS(id=entry, name=name.upper()))
        with self._config.edit(self._settings.profile) as profile:
            stored = _read(self._config, profile)
            if (admins := self._merge(stored)["admins"]) and admins <= set(ids):
                raise UserError(texts.LAST_ADMIN)
            for name, key in LISTS.items():
                profile["access"][key] = stored[name] = [kept for kept in stored[name] if kept not in ids]
        self._adopt(stored)
        self.keep()

    def keep(self) -> None:
        """Copies the lists for the guardian, in case their files break."""
        given = {name: list(getattr(self._settings, name)) for name in LISTS}
        last_good.write(self._settings.state_dir, "access", {"stored": self._stored, "given": given})

    def _adopt(self, stored: Lists) -> None:
        self._stored, self.lists = stored, self._merge(stored)

    def _merge(self, stored: Lists) -> dict[ListName, frozenset[str]]:
        return {name: frozenset((*stored.get(name, ()), *getattr(self._settings, name))) for name in LISTS}


def stored_lists(settings: Settings) -> Lists:
    config = ConfigFile(settings.home)
    return _read(config, config.profile(settings.profile))


def _read(config: ConfigFile, profile: Json) -> Lists:
    lists: Lists = {}
    for name, key in LISTS.items():
        listed = profile["access"].get(key) or []
        if not isinstance(listed, list) or not all(isinstance(entry, str) for entry in listed):
            raise UserError(texts.UNREADABLE(path=config.path, detail=f'"{key}" must be a list of ids'))
        lists[name] = [one for entry in listed for one in values.ids(entry)]
    return lists
