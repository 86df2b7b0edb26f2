"""What these commands share."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from dsh_lark.bridge.work.history import History
from dsh_lark.bridge.work.places import Location, Locator
from dsh_lark.bridge.work.review import Review
from dsh_lark.cards import kit
from dsh_lark.cards.prompts import confirmation_code
from dsh_lark.commands.cards import confirmation
from dsh_lark.commands.record import Call
from dsh_lark.commands.work import texts
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.text import Text, UserError, fold
from dsh_lark.git.checkout import Checkout
from dsh_lark.store.work import Checkpoint


def places(call: Call) -> Locator:
    return call.hook(Review).places


def history(call: Call) -> History:
    return call.hook(Review).history


async def locate(call: Call) -> Location:
    return await places(call).locate(call.scope, await call.chosen(), call.person)


async def turns_since(call: Call, place: Location, number: str) -> list[Checkpoint]:
    """Newest first, back to job `number`: by default this session's last that changed files, or else its last."""
    await call.hook(Review).recovered.wait()
    turns = await places(call).store.checkpoints(call.scope, place.cwd)
    if number:
        oldest = next((turn for turn in turns if turn.job == int(number)), None)
    else:
        began = next((count for count, turn in enumerate(turns, 1) if not turn.session), len(turns))
        turns = turns[:began] if await call.services.store.sessions.current(call.scope, place.workspace) else []
        oldest = next((turn for turn in turns if turn.changed_files or turn.caveat == "missing"), None)
        oldest = oldest or next(iter(turns), None)
    if not oldest:
        raise UserError(texts.TURN_GONE(number=number) if number else texts.NOTHING_TO_UNDO)
    return turns[: turns.index(oldest) + 1]


@asynccontextmanager
async def leaving_session(call: Call) -> AsyncIterator[None]:
    """Closes the session, which ends its background jobs, and keeps turns off meanwhile."""
    worker = call.worker
    async with worker.held():
        await worker.conversation.close()
        yield


async def ship(call: Call, work: Callable[[Location, Checkout, Checkout], Card]) -> Card:
    """Runs `work` on the scope's checkout and the user's, and keeps turns off meanwhile."""
    async with call.worker.held():
        place = await locate(call)
        return await places(call).with_checkout(place, lambda own, original: work(place, own, original))


def unconfirmed(typed: str, subject: object, title: Text, *body: Json, line: str) -> Card | None:
    """The card that asks, unless `typed` is the code that it gave for this very `subject`."""
    code = confirmation_code(subject)
    if fold(typed) == code:
        return None
    return confirmation(title, *[kit.markdown(texts.LOOK_AGAIN)] * bool(typed), *body, line=f"{line} {code}")
