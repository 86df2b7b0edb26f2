"""The daemon's commands, called in this process. There is a database, and no dsh and no connection."""

import tempfile
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from harness import ADMIN, OTHER, USER

from dsh_lark.bridge.requests import Request
from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import Address, Message, Scope
from dsh_lark.core.text import Text, UserError
from dsh_lark.daemon.wiring import assembled
from dsh_lark.demo.platform.validation import check_card, walk

GROUP = "oc_allowed"


class Commands:
    def __init__(self, daemon):
        self.daemon, self.workspace = daemon, daemon.settings.workspace
        self.posted = []
        """The texts and cards that commands sent as new messages."""
        daemon.lark.post = self._post

    @classmethod
    @asynccontextmanager
    async def create(cls, folder, **chosen):
        (folder / "workspace").mkdir(exist_ok=True)
        settings = {
            "home": folder / "home",
            "workspace": folder / "workspace",
            "worktree_dir": folder / "worktrees",
            "api_url": "http://127.0.0.1:9",
            "admins": ADMIN,
            "allowed_users": f"{USER},{OTHER}",
            "allowed_chats": GROUP,
        }
        async with assembled(Settings(**settings | chosen), "no-secret") as daemon:
            yield cls(daemon)

    async def send(self, line, by=ADMIN, scope=None, locale="en"):
        """What the reply says. By default the line is typed in the sender's direct chat."""
        scope = scope or Scope(f"oc_of_{by}")
        message = Message(uuid.uuid4().hex, scope.chat_id, by, line, 0, scope.is_group, scope.thread_id)
        request = Request(message.id, line, self.daemon.access.person(by, scope.chat_id), Address(scope), message)
        try:
            reply = await self.daemon.dispatcher.run(request) or self.posted[-1]
        except UserError as error:
            reply = error.text
        if isinstance(reply, Text):
            return reply.plain(locale)
        check_card(reply)
        shown = (
            node.get("i18n_content", {}).get("zh_cn" if locale == "zh" else "en_us", node.get("content"))
            for node, _ in walk(reply)
        )
        return "\n".join(filter(None, shown)).replace("\\", "")

    async def _post(self, _to, reply, **_options):
        self.posted.append(reply)


def catalogue():
    async def build(folder):
        async with Commands.create(Path(folder)) as commands:
            return commands.daemon.catalogue

    with tempfile.TemporaryDirectory() as folder:
        return anyio.run(build, folder)


CATALOGUE = catalogue()
COMMANDS = [command for feature in CATALOGUE.features for command in feature.commands]
