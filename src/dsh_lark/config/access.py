"""Who may use the bot. The lists live outside the database, so that the guardian can read them."""

from itertools import product
from typing import Literal

from dsh_lark.config import texts, values
from dsh_lark.config.file import ConfigFile
from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import AccessLevel, Json, Person
from dsh_lark.core.text import UserError

ListName = Literal["admins", "allowed_users", "allowed_chats"]
_STORED_AS: dict[ListName, str] = {"admins": "admins", "allowed_users": "allowedUsers", "allowed_chats": "allowedChats"}


class Access:
    """The lists in `config.json`, plus those in the settings. `add` and `remove` block."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._config = ConfigFile(settings.home)
        self.lists = self._merge(self._config.profile(settings.profile)["access"])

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
            stored = profile["access"]
            stored[_STORED_AS[name]] = list(dict.fromkeys([*self._listed(stored, name), *ids]))
        self.lists = self._merge(stored)

    def remove(self, *ids: str) -> None:
        """Takes people or chats off every list: all of them, or none."""
        for name, entry in product(_STORED_AS, ids):
            if entry in getattr(self._settings, name):
                raise UserError(texts.LISTED_IN_SETTINGS(id=entry, name=name.upper()))
        with self._config.edit(self._settings.profile) as profile:
            stored = profile["access"]
            if (admins := self._merge(stored)["admins"]) and admins <= set(ids):
                raise UserError(texts.LAST_ADMIN)
            for name, key in _STORED_AS.items():
                stored[key] = [kept for kept in self._listed(stored, name) if kept not in ids]
        self.lists = self._merge(stored)

    def _merge(self, stored: Json) -> dict[ListName, frozenset[str]]:
        return {name: frozenset((*self._listed(stored, name), *getattr(self._settings, name))) for name in _STORED_AS}

    def _listed(self, stored: Json, name: ListName) -> list[str]:
        listed = stored.get(_STORED_AS[name]) or []
        if not isinstance(listed, list) or not all(isinstance(entry, str) for entry in listed):
            detail = f'"{_STORED_AS[name]}" must be a list of ids'
            raise UserError(texts.UNREADABLE(path=self._config.path, detail=detail))
        return [one for entry in listed for one in values.ids(entry)]
