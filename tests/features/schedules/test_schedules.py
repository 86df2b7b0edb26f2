"""`/cron`, and the turns that it starts."""

import time

import anyio
import pytest
from harness import OTHER, USER, has_ended
from in_process import GROUP, OTHER_GROUP

from dsh_lark.demo.model import Step


async def test_a_missed_schedule_runs_once_in_its_thread_and_a_paused_one_not_at_all(own_bot):
    bot = await own_bot.start()
    group, (missed, paused, soon) = bot.group(mode="topic"), (bot.model.script("Done.") for _ in range(3))
    await bot.direct(USER).command("/cron zone new york")
    added = await group.command(f"/cron add 每天 9：30 {missed}", USER)
    await group.command(f"/cron add “0 9 * * 1–5” {paused}", USER)
    await bot.direct().command(f"/cron add @weekly {soon}")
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


@pytest.fixture
async def scheduled(commands):
    """Schedule 1 is a user's, in the group."""
    assert "Schedule 1 is added" in await commands.send("/cron add “0 9 * * 1–5” Sum up", USER, GROUP)
    return commands


async def test_a_schedule_follows_its_creators_time_zone(commands):
    await commands.send("/cron zone new york", USER)
    assert "09:30 (America/New_York)" in await commands.send("/cron add 每天 9：30 Sum up", USER, GROUP)


async def test_only_its_creator_or_an_admin_changes_a_schedule(scheduled):
    listing = await scheduled.reply("/cron list", USER, GROUP)
    assert "Only its creator" in (await scheduled.click(listing, "Pause", OTHER)).text
    paused = await scheduled.click(listing, "Pause", USER)
    assert "has just changed" in (await scheduled.click(paused, "Resume", USER)).text


async def test_a_paused_schedule_resumes(scheduled):
    await scheduled.send("/cron pause 1", USER, GROUP)
    assert "next at" not in await scheduled.send("/cron list", USER, GROUP)
    assert "next at" in await scheduled.send("/cron resume 1", USER, GROUP)


async def test_a_removed_schedule_leaves_the_list(scheduled):
    await scheduled.send("/cron add @daily Tidy up", USER, GROUP)
    await scheduled.send("/cron remove 1", scope=GROUP)
    listing = await scheduled.send("/cron list", scope=GROUP)
    assert "Tidy up" in listing and "Sum up" not in listing


async def test_only_an_admins_direct_chat_lists_the_schedules_of_other_chats(scheduled):
    assert "Sum up" in await scheduled.send("/cron list")
    assert "no schedules here" in await scheduled.send("/cron list", USER)
    assert "no schedules here" in await scheduled.send("/cron list", scope=OTHER_GROUP)


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("/cron add @daily", "say what to do"),
        ("/cron add @daily /new", "cannot run a slash command"),
        ("/cron add soon Sum up", "five fields"),
        ("/cron zone nowhere", "not a time zone"),
        ("/cron pause 7", "no schedule 7"),
    ],
)
async def test_a_mistake_is_explained(commands, line, refusal):
    assert refusal in await commands.send(line)


async def test_schedules_in_the_wrong_workspace_say_so_once_and_still_fit_their_list(commands, monkeypatch):
    told, daemon = [], commands.daemon
    for _ in range(20):
        await commands.send(f"/cron add @hourly {'汇总*' * 20}", scope=GROUP)
    await daemon.store.scopes.change(GROUP, workspace=str(commands.workspace / "elsewhere"))
    scheduler = next(one for one in daemon.catalogue.features if one.title.en == "Schedules").tasks[0].__self__
    monkeypatch.setattr(type(scheduler), "_tell", lambda _self, schedule, _text: told.append(schedule.number))
    for _ in range(3):
        for schedule in await scheduler.schedules.all():
            await scheduler.schedules.move(schedule, 1)
        await scheduler._run_due()
    assert told == list(range(1, 21))
    assert "the workspace here has changed" in await commands.send("/cron list", scope=GROUP)
