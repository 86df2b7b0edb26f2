"""A checkpoint must not delay the first token."""

import time

import pytest
from work_helpers import git, put, room_in, writes


async def until_asked(bot, room):
    """When the model was asked, and how long that took, in a turn that goes on to take both its checkpoints."""
    task = writes(bot, f"new-{time.monotonic()}", "1")
    sent, sent_at = time.time(), time.monotonic()
    assert "(new)" in (await room.ask(task)).text
    delay = (await bot.asked(task)).at - sent_at
    return sent + delay, delay


@pytest.mark.parametrize("files", [200, 20_000])
async def test_checkpoints_add_under_50_ms_to_the_first_token(bot, folder, files):
    put(folder, {f"{number % 200}/{number}.txt": f"{number % 500}\n" for number in range(files)})
    for command in ("init", "add .", "commit -m Many"):
        git(folder, *command.split())
    large, empty = await room_in(bot, folder), await room_in(bot, bot.folder())
    stores = set(bot.state.glob("checkpoints/*/HEAD"))
    asked_at, _ = await until_asked(bot, large)
    (begun,) = set(bot.state.glob("checkpoints/*/HEAD")) - stores
    assert asked_at - begun.stat().st_mtime < 0.05
    pairs = [[(await until_asked(bot, room))[1] for room in (large, empty)] for _ in range(3)]
    in_repository, in_empty_folder = map(min, zip(*pairs, strict=True))
    assert in_repository - in_empty_folder < 0.05
