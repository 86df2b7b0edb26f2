"""Sets aside a job that has brought the daemon down twice, which would otherwise do so at every start.

A count goes to disk before the work that may be fatal, and is taken back after it.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from dsh_lark.bridge import texts
from dsh_lark.core.redact import redact
from dsh_lark.run.delivery import split
from dsh_lark.store import Job, Ledger
from dsh_lark.store.jobs import MOST_CRASHES
from dsh_lark.system.logs import contained, log


@asynccontextmanager
async def counted(ledger: Ledger, job: Job) -> AsyncIterator[None]:
    """A crash during the block counts against a queued job. One while it only waits, as for dsh, does not."""
    if job.state != "queued":
        yield
        return
    await ledger.count_crashes(job, job.crashes + 1)
    yield
    await ledger.count_crashes(job, job.crashes - 1)


async def set_aside_unstarted(ledger: Ledger) -> None:
    """A received job was being worked on at the crash. A queued one has been `counted`."""
    for job in await ledger.in_state("received"):
        await ledger.count_crashes(job, job.crashes + 1)
    for job in (*await ledger.in_state("received"), *await ledger.in_state("queued")):
        if job.is_set_aside:
            log.error("job_set_aside", job=job.number)
            await ledger.owe(job, "refused", texts.SET_ASIDE)


async def try_rendering_answers(ledger: Ledger) -> None:
    """Renders each undelivered answer by itself, so that a second crash is counted against no other."""
    for job in await ledger.in_state("answered"):
        if job.is_set_aside:
            log.error("job_set_aside", job=job.number)
        elif job.answer:
            await ledger.count_crashes(job, MOST_CRASHES)
            with contained("answer_not_rendered"):
                split(redact(job.answer))
                await ledger.count_crashes(job, 0)


async def clear_counts_at_exit(ledger: Ledger) -> None:
    """An orderly exit is no job's fault."""
    try:
        await anyio.sleep_forever()
    finally:
        with anyio.CancelScope(shield=True), contained("crash_counts_not_cleared"):
            await ledger.clear_crashes_of_unstarted()
