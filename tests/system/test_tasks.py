"""Work that is repeated, or tried again."""

from types import SimpleNamespace

import pytest

from dsh_lark.system import tasks
from dsh_lark.system.tasks import backoff, periodic


class Ended(BaseException):
    """Like a cancellation, it is no `Exception`."""


def test_backoff_doubles_up_to_the_longest_wait():
    assert [backoff(failures, 1.5, 10) for failures in range(6)] == [0, 1.5, 3, 6, 10, 10]


def test_backoff_survives_any_number_of_failures():
    assert backoff(10**6, 1, 300) == 300


@pytest.mark.parametrize("fails", [False, True], ids=["working", "failing"])
async def test_a_periodic_task_waits_and_repeats_until_it_is_cancelled(monkeypatch, fails):
    happened = []

    async def sleep(seconds):
        happened.append(seconds)

    async def work():
        if happened.count("work") == 2:
            raise Ended
        happened.append("work")
        if fails:
            raise OSError("no luck")

    monkeypatch.setattr(tasks, "anyio", SimpleNamespace(sleep=sleep))
    with pytest.raises(Ended):
        await periodic("round_failed", work, 60, first_after=5)()
    assert happened == [5, "work", 60, "work", 60]
