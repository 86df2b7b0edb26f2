"""`/session`: list the workspace's sessions, and bind one to this scope."""

from pathlib import Path

from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands.cards import confirmation, moment, outcome
from dsh_lark.commands.desk import texts
from dsh_lark.commands.desk.bindings import Binding, Bindings
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.commands.work.common import leaving_session
from dsh_lark.core.agent import Capability, SessionSpec, StoredSession
from dsh_lark.core.chat import AccessLevel, Json
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import UserError, fold
from dsh_lark.git.repository import find_top

_LISTED = 10


async def list_sessions(call: Call) -> Reply:
    if not (found := await _sessions(call)):
        raise UserError(texts.NONE_HERE(path=call.services.workspace(await call.chosen())))
    binding = await call.hook(Bindings).current(call.scope)
    elements: list[Json] = []
    for number, (session, _) in enumerate(found[:_LISTED], 1):
        line = texts.LINE(number=number, title=_title(session), time=moment(session.updated_at))
        is_bound = binding and binding.session_id == session.id
        action = (texts.UNBIND, "/session unbind") if is_bound else (texts.BIND, f"/session bind {session.id}")
        elements += [kit.markdown(line), kit.button(*action)]
    return kit.card(*elements, kit.note(texts.HINT(most=_LISTED)), title=texts.TITLE)


async def bind(call: Call) -> Reply:
    services, to, wanted = call.services, call.request.to, fold(call.args[0][:100]).removeprefix("#")
    listed = enumerate(await _sessions(call), 1)
    if not (found := next((item for number, item in listed if wanted in (str(number), fold(item[0].id))), None)):
        raise UserError(texts.NO_SUCH_SESSION)
    (session, cwd), workspace = found, services.workspace(await call.chosen())
    title, in_place = _title(session), cwd == workspace
    if not call.args[1]:
        in_repository = in_place and find_top(cwd) is not None
        notes = [texts.CONFIRM(title=title), *[texts.PUSHED] * services.settings.web_push]
        notes += [texts.NO_WORKTREE] * in_repository
        return confirmation(texts.CONFIRM_TITLE, *map(kit.markdown, notes), line=f"/session bind {session.id} confirm")
    bindings = call.hook(Bindings)
    async with leaving_session(call):
        if in_place:
            await call.choose(worktrees=False)  # A session cannot move to another folder.
        await services.store.sessions.opened(call.scope, workspace, SessionSpec(cwd, session.id), title)
        await bindings.set(call.scope, Binding(session.id, call.person.id, to.reply_to, to.in_thread))
    await call.audit("set", f"session {title}")
    if not await bindings.attach(call.scope):
        raise UserError(texts.UNUSABLE)
    return outcome(texts.BOUND(title=title))


async def unbind(call: Call) -> Reply:
    bindings = call.hook(Bindings)
    binding = await bindings.current(call.scope)
    await bindings.set(call.scope, None)
    return outcome(texts.UNBOUND if binding else texts.NOT_BOUND)


async def _sessions(call: Call) -> list[tuple[StoredSession, Path]]:
    """With their folders. Another chat's present session is left out, and in a group its earlier ones are too."""
    services, workspace = call.services, call.services.workspace(await call.chosen())
    current = await services.store.sessions.current(call.scope, workspace)
    theirs = await services.store.sessions.of_others(call.scope)
    found = [
        (session, cwd)
        for cwd in {workspace, current.cwd if current else workspace}
        for session in await services.adapter.stored_sessions(cwd)
        if session.id not in theirs
    ]
    return sorted(found, key=lambda item: -item[0].updated_at)


def _title(session: StoredSession) -> str:
    return one_line(session.title, 60) or session.id[-12:]


_NEEDS = Capability.SHARED_SESSIONS
SECTION = Section(
    texts.SECTION,
    (
        Command("session", AccessLevel.ADMIN, list_sessions, texts.HELP_LIST, needs=_NEEDS),
        Command("session bind", AccessLevel.ADMIN, bind, texts.HELP_BIND, "<number> [confirm|yes]", needs=_NEEDS),
        Command("session unbind", AccessLevel.ADMIN, unbind, texts.HELP_UNBIND, needs=_NEEDS),
    ),
)
