"""Counting tokens and platform calls."""

from dsh_lark.features.usage.meter import quota_slowdown


def test_cards_slow_down_as_the_quota_nears_unless_it_proves_larger():
    assert [quota_slowdown(calls, 100) for calls in (49, 50, 75, 99, 101)] == [1, 3, 10, 30, 1]
    assert quota_slowdown(10**6, 0) == 1
