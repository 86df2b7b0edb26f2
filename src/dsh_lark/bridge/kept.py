"""Ends the wait of files whose message never came."""

from dsh_lark.bridge import limits, texts
from dsh_lark.bridge.outbox import Outbox
from dsh_lark.store import Ledger
from dsh_lark.system.clock import platform_clock


async def expire_kept_files(ledger: Ledger, outbox: Outbox) -> None:
    """A file whose message still waits for its turn is left for that turn."""
    for kept in await ledger.in_state("kept"):
        if platform_clock.now() - kept.message.created_at < limits.KEPT_FILE_SECONDS:
            continue
        if not await ledger.is_followed(kept) and await ledger.owe(kept, "cancelled", texts.KEPT_TOO_LONG):
            outbox.owe(kept)
