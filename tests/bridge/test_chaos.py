"""The short version of the benchmark's chaos run."""

from chaos import chaos


async def test_nothing_is_lost_run_twice_or_stuck(own_bot):
    report = await chaos(own_bot, messages=80, chats=8, kills=6)
    assert {name: found for name, found in report.items() if found and isinstance(found, list)} == {}
    assert report["failed calls"] > 0 and report["git commands"] > 0
