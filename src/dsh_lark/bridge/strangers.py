"""What a stranger gets: a note with their id, or the bot itself if they have the claim code."""

import secrets
import time

import anyio
from aiolimiter import AsyncLimiter

from dsh_lark.bridge import texts
from dsh_lark.config.access import Access
from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import Message
from dsh_lark.core.text import fold
from dsh_lark.lark.client import Lark
from dsh_lark.system.answered import Answered
from dsh_lark.system.logs import log
from dsh_lark.system.tasks import Background

_NOTE_INTERVAL = 3600
_NOTES_PER_HOUR = 30
_SAVE_INTERVAL = 5


class StrangerPolicy:
    def __init__(self, settings: Settings, access: Access, lark: Lark, background: Background) -> None:
        self.claim_code = "" if access.lists["admins"] else secrets.token_hex(6)
        self.seen = Answered(settings.state_dir)
        """Messages that are dealt with but not in the ledger, which a later catch-up must not run."""
        self._settings, self._access, self._lark, self._background = settings, access, lark, background
        self._noted: dict[str, float] = {}
        self._notes = AsyncLimiter(_NOTES_PER_HOUR, _NOTE_INTERVAL)
        self._is_saving = self._has_unsaved = False

    def is_claim(self, message: Message) -> bool:
        typed = fold(message.text[:100]).encode()
        return bool(self.claim_code and message.sender) and secrets.compare_digest(typed, self.claim_code.encode())

    async def claim(self, message: Message) -> None:
        self.claim_code = ""
        await self.seen.add(message.id)
        await anyio.to_thread.run_sync(self._access.add, "admins", message.sender)
        log.info("claimed", admin=message.sender)
        self._background.spawn("claim_not_answered", lambda: self._lark.say(message.address(), texts.CLAIMED))

    def remember(self, message: Message) -> None:
        """Saves in the background and at a fixed rate, so that strangers can keep neither socket nor disk busy."""
        self.seen.ids.append(message.id)
        self._has_unsaved = True
        if not self._is_saving:
            self._is_saving = True
            self._background.spawn("strangers_not_saved", self._save)

    async def _save(self) -> None:
        try:
            while self._has_unsaved:
                self._has_unsaved = False
                await self.seen.save()
                await anyio.sleep(_SAVE_INTERVAL)
        finally:
            self._is_saving = False
            if self._has_unsaved:
                with anyio.CancelScope(shield=True):
                    await self.seen.save()

    async def turn_away(self, message: Message) -> None:
        now, lists = time.time(), self._access.lists
        self._noted = {sender: at for sender, at in self._noted.items() if now - at < _NOTE_INTERVAL}
        if message.is_group or message.sender in self._noted or not self._notes.has_capacity():
            return
        self._noted[message.sender] = now
        await self._notes.acquire()
        log.info("stranger", sender=message.sender)
        unclaimed = not (self._settings.access_default_deny or lists["admins"] or lists["allowed_users"])
        await self._lark.say(message.address(), texts.HOW_TO_CLAIM if unclaimed else texts.STRANGER(id=message.sender))
