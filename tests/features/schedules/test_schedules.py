"""`/cron`, and the turns that it starts."""

import time

import anyio
from harness import OTHER, USER, has_ended

from dsh_lark.demo.model import Step


async def test_a_missed_schedule_runs_once_in_its_thread_and_a_paused_one_not_at_all(own_bot):
    bot = await own_bot.start()
    group, (missed, paused, soon) = bot.group(mode="topic"), (bot.model.script("Done.") for _ in range(3))
    await bot.direct(USER).command("/cron zone new york")
    added = await group.command(f"/cron add 每天 9：30 {missed}", USER)
    assert "09:30 (America/New_York)" in added.text
    await group.command(f"/cron add “0 9 * * 1–5” {paused}", USER)
    await bot.direct().command(f"/cron add @weekly {soon}")
    listing = await group.command("/cron list", USER)
    assert "Only its creator" in await group.click(listing, "Pause", OTHER)
    await group.command("/cron pause 2", USER)
    moved, split = bot.direct(), bot.group()
    elsewhere, endless = bot.model.script("Done."), bot.model.script(Step("Working", hold=anyio.Event()))
    await moved.command(f"/cron add @weekly {elsewhere}")
    await moved.command(f"/cd {bot.folder()}")
    await split.command(f"/cron add @weekly {endless}", USER)
    await split.command("/isolation member")
    await bot.stop()
    bot.sql("UPDATE schedules SET due_at = due_at - 5 * 86400 WHERE number < 3")
    bot.sql("UPDATE schedules SET due_at = 1 WHERE number > 3")
    bot.sql("UPDATE schedules SET due_at = ? WHERE number = 3", due := time.time() + 3)
    await bot.start()
    assert (await group.sees(has_ended)).thread_id == added.thread_id
    assert (await bot.asked(soon)).at - time.monotonic() + time.time() >= due
    assert (len(bot.model.asked(missed)), len(bot.model.asked(paused))) == (1, 0)
    await moved.sees("the workspace here has changed")
    assert bot.model.asked(elsewhere) == []
    running = await split.sees("Working")
    split.say("/stop", USER)
    await bot.until(lambda: "⏹ Stopped" in running.text)
    assert bot.sql("SELECT due_at > ? FROM schedules WHERE number = 1", time.time()) == [(1,)]
    assert "next at" in (await group.command("/cron resume 2", USER)).text
    await group.command("/cron remove 1")
    assert missed not in (await group.command("/cron list")).text
