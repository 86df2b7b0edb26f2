"""CardKit entities: cards that stream. A few are made ahead of time, so that a first token needs one call."""

import time
from collections import deque
from collections.abc import Awaitable, Callable
from weakref import WeakSet

import anyio

from dsh_lark.cards import kit, pages
from dsh_lark.cards.run import placeholder
from dsh_lark.core.chat import Address, Card, Json, Scope
from dsh_lark.core.platform import PlatformError, Sent
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Locale
from dsh_lark.lark import errors
from dsh_lark.lark.api import Api, dumps
from dsh_lark.system.logs import contained
from dsh_lark.system.tasks import DAY

_SPARES = 2
_SPARE_LIFE = 2 * DAY
"""An entity lives 14 days, and its buttons should get most of them."""
_STREAMING_WINDOW = 9 * 60
"""The platform ends streaming mode after 10 minutes, and may then ignore text without an error."""


class Entity:
    def __init__(self, pool: "Entities", scope: Scope, card_id: str, *, is_new: bool) -> None:
        self.id = card_id
        self._entity_id, made_at = card_id.split("@")
        self.written_at = time.monotonic()
        self._pool, self._scope = pool, scope
        # Gaps are allowed, so the card's age outruns whatever an earlier writer reached, without storing each number.
        self._sequence = 0 if is_new else max(0, int((time.time() - int(made_at)) * 100))
        self._streaming_since = 0.0 if is_new else time.time()

    async def show(self, to: Address, key: str) -> Sent:
        try:
            return await self._pool.send(to, "interactive", {"type": "card", "data": {"card_id": self._entity_id}}, key)
        except PlatformError as error:
            if errors.CARD_ALREADY_SENT in error.detail:
                return Sent("")
            raise

    async def replace(self, card: Card, *, insist: bool = False) -> None:
        data = dumps(kit.addressed(card, self._scope, self._pool.locale))
        await self._write("PUT /cardkit/v1/cards/{}", {"card": {"type": "card_json", "data": data}}, insist=insist)
        if card["config"].get("streaming_mode"):
            self._streaming_since = self._streaming_since or time.time()
            return
        # Not earlier, where it would compete with the first token.
        self._pool.retire(self)
        if self._streaming_since:
            # Only this call is documented to end the "generating" preview in the chat list.
            await self._switch_streaming(False, insist=insist)

    async def stream(self, element_id: str, text: str) -> None:
        if time.time() - self._streaming_since > _STREAMING_WINDOW:
            await self._switch_streaming(False)
            await self._switch_streaming(True)
        route = "PUT /cardkit/v1/cards/{}/elements/{}/content"
        try:
            await self._write(route, {"content": text}, element_id)
        except PlatformError as error:
            if error.code not in errors.STREAMING_CLOSED:
                raise
            await self._switch_streaming(True)
            await self._write(route, {"content": text}, element_id)

    async def _switch_streaming(self, on: bool, *, insist: bool = False) -> None:
        settings = {"settings": dumps({"config": {"streaming_mode": on}})}
        await self._write("PATCH /cardkit/v1/cards/{}/settings", settings, insist=insist)
        self._streaming_since = time.time() if on else 0

    async def _write(self, route: str, fields: Json, *ids: str, insist: bool = False) -> None:
        def numbered() -> Json:
            # Every write sets a state rather than changing one, so a retry can simply take a new number.
            self._sequence += 1
            return {**fields, "sequence": self._sequence}

        self.written_at = time.monotonic()
        await self._pool.api.call(route, self._entity_id, *ids, body=numbered, card=self.id, insist=insist)


class Entities:
    def __init__(self, api: Api, locale: Locale, send: Callable[[Address, str, Json, str], Awaitable[Sent]]) -> None:
        self.api, self.locale, self.send = api, locale, send
        self._spares: deque[str] = deque()
        self._live: WeakSet[Entity] = WeakSet()
        self._retired = Signal()
        self._wanted = True

    async def keep_spares(self) -> None:
        """Creates spare cards, only at start and after a card was finished, so that an idle bot makes no call."""
        while True:
            await self._retired.until(lambda: self._wanted)
            self._wanted = False
            with contained("spare_card_failed"):
                while len(self._spares) < _SPARES:
                    self._spares.append(await self._create())
            await anyio.to_thread.run_sync(pages.parser)  # Or the first token would wait for its import.

    async def take(self, scope: Scope, card_id: str) -> Entity:
        is_new = not card_id
        while self._spares and not card_id:
            spare = self._spares.popleft()
            card_id = spare if time.time() - int(spare.split("@")[1]) < _SPARE_LIFE else ""
        entity = Entity(self, scope, card_id or await self._create(), is_new=is_new)
        self._live.add(entity)
        return entity

    def retire(self, entity: Entity) -> None:
        self._live.discard(entity)
        self._wanted = True
        self._retired.notify()

    @property
    def busy(self) -> int:
        """The number of cards written to lately."""
        return sum(time.monotonic() - entity.written_at < 12 for entity in self._live)

    async def _create(self) -> str:
        """Creates an entity. Returns our id for it: the platform's id and the time that it was made."""
        data = dumps(kit.addressed(placeholder(), Scope(""), self.locale))
        made = await self.api.call("POST /cardkit/v1/cards", body={"type": "card_json", "data": data})
        return f"{made['card_id']}@{int(time.time())}"
