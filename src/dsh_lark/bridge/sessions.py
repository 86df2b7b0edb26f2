"""Finds the session that a turn continues, and starts another if that one is beyond use."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import anyio

from dsh_lark.bridge import texts
from dsh_lark.bridge.hooks import Plan
from dsh_lark.bridge.services import Services
from dsh_lark.core.agent import Capability, SessionSpec, SessionUnusable
from dsh_lark.core.redact import one_line
from dsh_lark.run.conversation import Conversation
from dsh_lark.system.files import private_dir


async def open_session(services: Services, conversation: Conversation, plan: Plan) -> None:
    """Sets `plan.session`, `plan.mark` and `plan.history`."""
    scope, fresh = plan.job.to.scope, SessionSpec(plan.cwd)
    spec = await services.store.sessions.current(scope, plan.workspace) or fresh
    had_history = bool(spec.id)
    if spec.cwd != plan.cwd:
        # A session's sandbox is rooted for life, so only a fork can carry its history to another folder.
        spec = replace(spec, cwd=plan.cwd, fork=True)
    if spec.fork and Capability.FORK not in services.adapter.capabilities:
        plan.run.tell(texts.CANNOT_CARRY_OVER)
        spec = fresh
    before = conversation.session
    try:
        session = await conversation.open(spec)
    except SessionUnusable as error:
        if error.problem == "corrupt":
            copy = await anyio.to_thread.run_sync(_copy_aside, services, error.stored_as or spec.id)
            plan.run.tell(texts.SESSION_CORRUPT(path=copy))
        elif error.problem == "missing":
            plan.run.tell(texts.SESSION_MISSING)
        else:
            raise
        session = await conversation.open(spec := fresh)
    plan.session, plan.mark = SessionSpec(plan.cwd, session.id), session.mark
    plan.history = "kept" if spec.id else "lost" if had_history else "none"
    if session is not before:
        title = one_line(plan.job.message.text, 60)
        await services.store.sessions.opened(scope, plan.workspace, plan.session, title)
        if scope != scope.chat:
            await services.store.scopes.pin_workspace(scope, plan.chosen)


def _copy_aside(services: Services, session_id: str) -> Path:
    target = private_dir(services.settings.state_dir / "damaged-sessions" / f"{session_id}-{int(time.time())}")
    for folder in services.settings.dsh_dir.glob(f"sessions/*/{session_id}"):
        shutil.copytree(folder, target, dirs_exist_ok=True)
    return target
