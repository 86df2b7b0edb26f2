"""How often a running card is updated."""

import pytest

from dsh_lark.run.updater import interval


@pytest.mark.parametrize(("streaming", "most"), [("live", 330), ("eco", 30)])
def test_ten_minutes_of_streaming_stay_within_the_call_budget(streaming, most):
    elapsed = updates = 0
    while elapsed < 600:
        elapsed, updates = elapsed + interval(streaming, elapsed), updates + 1
    assert updates <= most
