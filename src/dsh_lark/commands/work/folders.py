"""Choosing a workspace, and saving it under a name."""

import os
import re
import unicodedata
from pathlib import Path

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.work.texts import GROUP_FOLDER
from dsh_lark.cards import kit
from dsh_lark.commands.arguments import unquote
from dsh_lark.commands.record import Call, Command
from dsh_lark.commands.work import texts
from dsh_lark.commands.work.common import leaving_session, locate, places
from dsh_lark.config.load import check_workspace
from dsh_lark.core.chat import AccessLevel, Json
from dsh_lark.core.text import Text, UserError, clip, fold
from dsh_lark.git.texts import some
from dsh_lark.store.work import SavedWorkspace

_LISTED = 20
_MOST_SAVED = 200


async def change_directory(call: Call) -> Reply:
    present, typed = call.services.workspace(await call.chosen()), unquote(call.args[0])
    if not typed:
        return texts.WORKSPACE(path=present)
    if "\0" in typed:
        raise UserError(texts.NO_SUCH_FOLDER(path=clip(typed, 200)))
    # A Chinese keyboard types ／ and ～, but a folder's name may really hold full-width characters.
    as_typed, tidied = (
        Path(os.path.realpath(present / os.path.expanduser(form)))  # noqa: PTH111, ASYNC240
        for form in (typed, unicodedata.normalize("NFKC", typed))
    )
    return await _move(call, as_typed if _is_folder(as_typed) else tidied)


def check_folder(call: Call, path: Path) -> None:
    """Whether a folder exists is told only to those who may go there."""
    if not _may_enter(call, path):
        raise UserError(texts.OUTSIDE_ROOTS(roots=some([str(root) for root in _roots(call)])))
    if not _is_folder(path):
        raise UserError(texts.NO_SUCH_FOLDER(path=clip(str(path), 200)))
    check_workspace(path, call.services.settings)


async def list_saved(call: Call) -> Reply:
    present = call.services.workspace(await call.chosen())
    # Everyone in a group sees the card, whoever asked for it.
    saved = [one for one in await _saved(call) if call.oversees or _is_within_roots(call, one.path)]
    elements: list[Json] = [kit.markdown(texts.WORKSPACE(path=present))]
    for one in saved[:_LISTED]:
        button = kit.button(one.name, f"/ws use {one.name}", "primary" if one.path == present else "default")
        elements.append(kit.row(button, kit.note(texts.PATH(path=clip(str(one.path), 120)))))
    if rest := saved[_LISTED:]:
        elements.append(kit.note(texts.ALSO_SAVED(names=", ".join(one.name for one in rest)[:2000])))
    return kit.card(*elements, kit.note(texts.SAVED_HINT), title=texts.WORKSPACES)


async def save(call: Call) -> Reply:
    name, store = _name(call), places(call).store
    if not re.fullmatch(r"[\w.-]{1,40}", name):
        raise UserError(texts.BAD_NAME)
    saved, path = await store.workspaces(), call.services.workspace(await call.chosen())
    taken = next((one for one in saved if one.name == name), None)
    if taken and taken.path != path:
        raise UserError(texts.NAME_TAKEN(name=name))
    if not taken and len(saved) >= _MOST_SAVED:
        raise UserError(texts.TOO_MANY_SAVED(limit=_MOST_SAVED))
    check_folder(call, path)
    await store.save_workspace(taken or SavedWorkspace(name, path, call.person.id))
    return texts.SAVED(name=name, path=path)


async def use(call: Call) -> Reply:
    return await _move(call, (await _named(call)).path.resolve())


async def remove(call: Call) -> Reply:
    saved = await _named(call)
    if not call.person.controls(saved.owner):
        raise UserError(texts.NOT_YOUR_NAME)
    await places(call).store.remove_workspace(saved.name)
    return texts.NAME_REMOVED(name=saved.name)


async def _move(call: Call, path: Path) -> Text:
    check_folder(call, path)
    chosen = await call.chosen()
    shared = str(path) if call.person.level is AccessLevel.ADMIN and call.scope.is_group else chosen.shared_folder
    if (path, shared) != (call.services.workspace(chosen), chosen.shared_folder):
        async with leaving_session(call):
            await call.choose(workspace=str(path), shared_folder=shared)
    await places(call).store.workspace_used(path)
    resumes = await call.services.store.sessions.current(call.scope, path)
    moved = (texts.MOVED_BACK if resumes else texts.MOVED)(path=path)
    if call.scope.is_group and (place := await locate(call)).folder != path:
        return GROUP_FOLDER(path=path, folder=place.folder)
    return moved


def _roots(call: Call) -> tuple[Path, ...]:
    return call.services.settings.workspace_roots or (call.services.settings.workspace,)


def _is_within_roots(call: Call, path: Path) -> bool:
    return any(map(path.is_relative_to, (*_roots(call), call.services.settings.workspace)))


def _may_enter(call: Call, path: Path) -> bool:
    return call.person.level is AccessLevel.ADMIN or _is_within_roots(call, path)


def _is_folder(path: Path) -> bool:
    """`Path.is_dir` raises for a name that is too long."""
    return os.path.isdir(path)  # noqa: PTH112


def _name(call: Call) -> str:
    return fold(unquote(call.args[0])[:100])


async def _saved(call: Call) -> list[SavedWorkspace]:
    return [one for one in await places(call).store.workspaces() if _may_enter(call, one.path)]


async def _named(call: Call) -> SavedWorkspace:
    if saved := next((one for one in await _saved(call) if one.name == _name(call)), None):
        return saved
    raise UserError(texts.NO_SUCH_NAME(name=_name(call)))


COMMANDS = (
    Command("cd", AccessLevel.USER, change_directory, texts.HELP_CD, "[path…]"),
    Command("ws list", AccessLevel.USER, list_saved, texts.HELP_WS, aliases=("ws",)),
    Command("ws save", AccessLevel.USER, save, texts.HELP_WS_SAVE, "<name>"),
    Command("ws use", AccessLevel.USER, use, texts.HELP_WS_USE, "<name>"),
    Command("ws remove", AccessLevel.USER, remove, texts.HELP_WS_REMOVE, "<name>"),
)
