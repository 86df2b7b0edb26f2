"""Who may use the bot."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import anyio

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work.texts import GROUP_FOLDER
from dsh_lark.bridge.worker import Worker
from dsh_lark.cards import kit
from dsh_lark.commands.arguments import listed
from dsh_lark.commands.cards import ShowPerson, post_with_people
from dsh_lark.commands.manage.texts import access as texts
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.commands.texts import LEVELS
from dsh_lark.commands.work.common import places
from dsh_lark.config.access import ListName
from dsh_lark.core.chat import AccessLevel, Card, Json, Scope
from dsh_lark.core.text import Text, UserError, clip, fold, join

_NAMES_FACT = "names"
_AT_ONCE, _LISTED, _UNFOLDED = 50, 30, 3


async def whoami(call: Call) -> Reply:
    person, scope = call.person, call.scope
    return texts.WHOAMI(id=person.id, role=LEVELS[person.level], chat=scope.chat_id, scope=scope.key)


async def invite_user(call: Call) -> Reply:
    return texts.USERS_ADDED(who=await _add(call, "allowed_users", _named(call, "ou")))


async def invite_admin(call: Call) -> Reply:
    return texts.ADMINS_ADDED(who=await _add(call, "admins", _named(call, "ou")))


async def invite_group(call: Call) -> Reply:
    chats = _named(call, "oc") if call.args[0] or not call.scope.is_group else {call.scope.chat_id: ""}
    added, choices = texts.GROUPS_ADDED(who=await _add(call, "allowed_chats", chats)), []
    for chat in [Scope(chat_id, True) for chat_id in chats][:_UNFOLDED]:
        with suppress(UserError):
            place = await places(call).locate(chat, await call.services.store.scopes.settings(chat), call.person)
            if place.folder != place.workspace:
                choice = kit.markdown(GROUP_FOLDER(path=place.workspace, folder=place.folder))
                choices += [choice, kit.button(texts.SHARE, f"/worktree share {chat.chat_id}")]
    return kit.card(kit.markdown(added), *choices, summary=added) if choices else added


async def list_access(call: Call) -> Reply:
    names = await call.services.store.database.fact(_NAMES_FACT) or {}

    def draw(person: ShowPerson) -> Card:
        elements = []
        for name, title in texts.LISTS.items():
            ids = sorted(call.services.access.lists[name])
            elements += [kit.markdown(title(count=len(ids))), *(_entries(ids, names, person) if ids else ())]
        return kit.card(*elements, kit.note(texts.LIST_HINT), title=texts.SECTION)

    await post_with_people(call, draw)
    return None


def _entries(ids: Sequence[str], names: Mapping[str, str], person: ShowPerson) -> list[Json]:
    """People's ids stay at hand, since a direct chat has no @ list to remove them by."""
    lines = kit.markdown(join("  \n", [texts.ENTRY(id=entry, name=names.get(entry, "")) for entry in ids[:_LISTED]]))
    people = [person(entry) for entry in ids[:_LISTED] if entry.startswith("ou_")]
    rest = [kit.note(texts.MORE(count=len(ids) - _LISTED))] * (len(ids) > _LISTED)
    folded = kit.panel(texts.IDS, lines, *rest) if people or len(ids) > _UNFOLDED else lines
    return [*[kit.row(*people)] * bool(people), folded]


async def remove(call: Call) -> Reply:
    access, is_this_group = call.services.access, call.scope.is_group and fold(call.args[0]) in ("group", "本群")
    named = {call.scope.chat_id: ""} if is_this_group else _named(call, "ou|oc")
    if unlisted := [entry for entry in named if not any(entry in ids for ids in access.lists.values())]:
        raise UserError(texts.NOT_LISTED(who=named[unlisted[0]] or unlisted[0]))
    await anyio.to_thread.run_sync(access.remove, *named)
    _withdraw(call)
    await call.audit("revoked", f"access {' '.join(named)}")
    still_in = any(access.person(entry, call.scope.chat_id).level and entry.startswith("ou") for entry in named)
    return join(" ", [texts.REMOVED(who=_shown(named)), *[texts.STILL_A_MEMBER] * still_in])


def _withdraw(call: Call) -> None:
    """Ends the turns, background work and grants that rest on rights which are gone."""
    access, grants = call.services.access, call.services.broker.grants
    for scope, worker in call.scopes.workers.items():
        asker = worker.turn.run.turn.asker if worker.turn else None
        if asker and access.person(asker.id, scope.chat_id).level < asker.level:
            call.services.spawn("stop_failed", partial(_halt, worker))
    for grant in grants.live():
        if access.person(grant.person, grant.scope.chat_id).level < AccessLevel.USER:
            grants.revoke(grant)


async def _halt(worker: Worker) -> None:
    async with worker.held(stop=True):
        await worker.conversation.halt()


async def _add(call: Call, name: ListName, named: dict[str, str]) -> str:
    database = call.services.store.database
    await anyio.to_thread.run_sync(call.services.access.add, name, *named)
    if names := {entry: clip(shown, 20) for entry, shown in named.items() if shown}:
        await database.set_fact(_NAMES_FACT, {**(await database.fact(_NAMES_FACT) or {}), **names})
    await call.audit("set", f"{name} {' '.join(named)}")
    return _shown(named)


def _named(call: Call, kinds: str) -> dict[str, str]:
    """The ids that were mentioned or typed, with their names where known. Anything else is an error."""
    text, message = call.args[0], call.request.message
    named = dict(message.mentions) if message and "ou" in kinds else {}
    for name in sorted(named.values(), key=len, reverse=True):
        text = text.replace(f"@{name}", " ")
    named |= dict.fromkeys((word for word in listed(fold(text)) if word not in named), "")
    wrong = [entry for entry in named if not re.fullmatch(rf"(?:{kinds})_\w{{1,64}}", entry, re.ASCII)]
    if wrong or not 0 < len(named) <= _AT_ONCE:
        problem: Text = texts.NAME_A_GROUP if kinds == "oc" else texts.NAME_PEOPLE
        raise UserError(problem(limit=_AT_ONCE))
    return named


def _shown(named: dict[str, str]) -> str:
    return ", ".join(name or entry for entry, name in named.items())


SECTION = Section(
    texts.SECTION,
    (
        Command("whoami", AccessLevel.MEMBER, whoami, texts.HELP_WHOAMI),
        Command("invite user", AccessLevel.ADMIN, invite_user, texts.HELP_USER, "<@person…>"),
        Command("invite admin", AccessLevel.ADMIN, invite_admin, texts.HELP_ADMIN, "<@person…>"),
        Command("invite group", AccessLevel.ADMIN, invite_group, texts.HELP_GROUP, "[chat…]"),
        Command("invite list", AccessLevel.USER, list_access, texts.HELP_LIST, direct_only=True),
        Command("invite remove", AccessLevel.ADMIN, remove, texts.HELP_REMOVE, "<@person…>"),
    ),
)
