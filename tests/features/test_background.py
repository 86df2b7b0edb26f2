"""Background jobs and subagents: who sees and stops them, and who hears of their end."""

import itertools
import re

import anyio
import psutil
import pytest
from harness import ADMIN, MEMBER, OTHER, PATIENCE, USER, bash, has_ended, needs_sandbox

from dsh_lark.demo.model import Step, call

pytestmark = needs_sandbox
_seconds = itertools.count(7001)


async def start_job(room, by=None, **options):
    """Returns the process of a job that has printed 42."""
    seconds, bot = str(next(_seconds)), room.bot
    job = bash(f"echo $((6*7))-printed; sleep {seconds}", run_in_background=True)
    card = await room.ask(bot.model.script(job, bash("sleep 0.4"), "Started."), by, **options)
    assert "Still running: background job" in card.text
    return next(one for one in psutil.Process(bot.process.pid).children(True) if one.cmdline() == ["sleep", seconds])


async def start_subagent(room, *then, by=None):
    """Returns the subagent's script, and the event that lets it take the steps in `then`."""
    go_on, model = anyio.Event(), room.bot.model
    child = model.script(Step("Looking around", tools=[("todo_write", {"todos": []})]), Step(hold=go_on, tools=then))
    await room.ask(model.script(call("subagent", description="Survey the code", prompt=child), "Delegated."), by)
    await room.bot.asked(child, 2)
    return child, go_on


async def is_gone(process):
    return not (await anyio.to_thread.run_sync(psutil.wait_procs, [process], PATIENCE))[1]


async def next_prompt(room, by=None):
    await room.ask(task := room.bot.model.script("Noted."), by)
    return (await room.bot.asked(task)).text


async def running(room, by=None):
    message = room.say(room.bot.model.script(Step("Half way", hold=anyio.Event())), by)
    await room.sees("Half way", message)
    return message


@pytest.mark.parametrize("line", ["/tasks", "/status"])
async def test_a_job_is_listed_with_its_output_and_its_own_stop(bot, line):
    group = bot.group()
    await group.command("/density detailed")
    job = await start_job(group)
    card = await group.command(line)
    assert "In the background (1)" in card.text and "42-printed" in card.text
    assert "Only the person" in await group.click(card, "Stop", USER)
    await group.click(card, "Stop")
    await bot.until(lambda: "In the background" not in card.text)
    assert await is_gone(job)
    await group.sees("Ended at a person's request: background job")
    assert "Ended at a person's request: job bash-" in await next_prompt(group)
    assert (await next_prompt(group)).count("Ended at a person's request") == 1
    assert sum(map(has_ended, group.posts)) == 3, "its end must not wake the agent"


async def test_a_group_sees_neither_a_jobs_command_nor_its_output(bot):
    group = bot.group()
    await start_job(group)
    assert "In the background (1)" in (await group.command("/tasks")).text
    await group.command("/status")
    await group.command("/stop")
    await group.sees("Ended at a person's request")
    assert not any(word in post.text for post in group.posts for word in ("sleep", "printed"))


async def test_a_subagent_is_listed_and_stopped_alone(bot):
    group = bot.group()
    await group.command("/density detailed")
    job = await start_job(group)
    await start_subagent(group)
    card = await group.command("/tasks")
    assert "Survey the code" in card.text and "Looking around" in card.text
    await group.command(f"/tasks stop {re.search(r'subagent .?([0-9a-f]{6})', card.text)[1]}")
    assert "Ended at a person's request: subagent" in await next_prompt(group)
    assert "In the background (1)" in (await group.command("/status")).text and job.is_running()
    assert sum(map(has_ended, group.posts)) == 3
    await group.command("/stop")


async def test_a_members_stop_spares_an_admins_work_which_still_reports_back(bot):
    group = bot.group()
    job = await start_job(group)
    _, go_on = await start_subagent(group)
    own = bot.model.script(Step("Child", hold=anyio.Event()))
    steps = call("subagent", description="Mine", prompt=own), Step("Half way", hold=anyio.Event())
    message = group.say(bot.model.script(*steps), MEMBER)
    await group.sees("Half way")
    group.say("/stop", MEMBER)
    card = await group.ending(message)
    assert "Ended with the turn that started it: subagent" in card.text and "Still running" in card.text
    assert "Only the person" in (await group.command("/stop", MEMBER)).text
    assert "In the background (2)" in (await group.command("/status")).text
    go_on.set()
    await group.sees(lambda post: has_ended(post) and "Finished: subagent" in post.text)
    assert job.is_running()
    await group.command("/stop")


async def test_stop_with_no_turn_ends_only_ones_own_work(bot):
    group = bot.group()
    theirs, own = await start_job(group, OTHER), await start_job(group, USER)
    await group.command("/stop", USER)
    assert await is_gone(own) and theirs.is_running()
    await group.command("/stop")


async def test_a_user_cannot_have_the_agent_kill_anothers_job(bot):
    group = bot.group()
    job = await start_job(group)
    job_id = re.search(r"bash-[0-9a-f]{16}", await next_prompt(group))[0]
    await group.ask(task := bot.model.script(call("job_kill", job_id=job_id), "Over."), USER)
    assert "Another person started" in (await bot.asked(task, 2)).tool_results[-1] and job.is_running()
    await group.command("/stop")


async def test_a_job_that_fails_says_so_on_the_card_of_the_turn_that_it_wakes(bot):
    room, flag = bot.direct(), bot.folder() / "go"
    job = bash(f"until [ -e {flag} ]; do sleep 0.05; done; exit 3", run_in_background=True)
    await room.ask(bot.model.script(job, "Started."))
    flag.touch()
    await room.sees(lambda post: has_ended(post) and "Did not succeed (exit code 3)" in post.text)


async def test_new_reports_the_work_that_it_ends(bot):
    room = bot.direct()
    job = await start_job(room)
    await room.command("/new")
    await room.sees("Ended because its session was closed")
    assert await is_gone(job)
    assert "session was closed: job" in await next_prompt(room)


async def test_stop_in_a_group_names_what_runs_in_its_threads(bot):
    group = bot.group()
    await group.command("/parallel " + bot.model.script(Step("Half way", hold=anyio.Event())))
    card = await group.sees("Half way")
    reply = await group.sees("Nothing was stopped", group.say("/stop"))
    group.say(re.search(r"/stop \d+", reply.text)[0])
    await bot.until(lambda: "⏹ Stopped" in card.text)


async def test_a_subagent_loses_the_permission_that_its_starter_gave_up(bot, folder):
    room = bot.direct()
    await room.command("/permission full confirm")
    child, go_on = await start_subagent(room, ("write", {"file_path": str(folder / "made"), "content": "x"}))
    await room.command("/permission workspace-write")
    go_on.set()
    assert "no longer has the rights" in (await bot.asked(child, 3)).tool_results[-1]
    assert not (folder / "made").exists()


async def test_a_removed_users_work_stops_though_another_has_spoken_since(bot):
    group, guest = bot.group(allowed=False), "ou_guest_with_work"
    await bot.direct().command(f"/invite user {guest}")
    job = await start_job(group, guest)
    await start_subagent(group, by=guest)
    kept, message = await start_job(group, ADMIN), await running(group)
    await bot.direct().command(f"/invite remove {guest}")
    report = await group.sees("its starter lost their rights")
    assert "background job" in report.text and "subagent" in report.text
    assert await is_gone(job) and kept.is_running()
    assert "In the background (1)" in (card := await group.command("/status")).text and "is running," in card.text
    group.say("/new")
    await group.ending(message)


async def test_the_chat_and_the_agent_hear_of_work_that_a_restart_or_a_kill_ends(own_bot):
    bot = await own_bot.start()
    for end, words in (
        (bot.stop, "bot stopped or restarted"),
        (bot.kill, "bot stopped or restarted"),
        (None, "dsh did"),
    ):
        room = bot.direct()
        await start_job(room)
        if end:
            await end()
            await bot.start()
        else:
            bot.dsh().kill()
        await room.sees(words)
        assert f"{words}: job bash-" in await next_prompt(room)
        assert sum(words in post.text for post in room.posts) == 1
        assert "In the background" not in (await room.command("/tasks")).text


async def test_a_late_new_spares_the_task_that_a_late_stop_would(bot):
    room = bot.direct()
    await running(room)
    assert "older than the running task" in (await room.command("/new", age=60)).text
    assert not any(map(has_ended, room.posts))
    await room.command("/stop")


async def test_work_reports_back_though_the_last_speaker_was_removed(bot):
    group, guest = bot.group(allowed=False), "ou_guest_who_spoke_last"
    await bot.direct().command(f"/invite user {guest}")
    _, go_on = await start_subagent(group)
    await group.ask(bot.model.script("Hello.", "The subagent is back."), guest)
    await bot.direct().command(f"/invite remove {guest}")
    go_on.set()
    await group.sees(lambda post: "✅ Done" in post.text and "The subagent is back." in post.text)


async def test_in_a_shared_scope_work_reports_back_in_the_thread_that_started_it(bot):
    group = bot.group(mode="topic")
    await group.command("/isolation group")
    job = await start_job(group)
    thread = group.posts[-1].thread_id
    await next_prompt(group)
    assert (last := group.posts[-1]).thread_id != thread
    job.terminate()
    assert (await group.sees(has_ended, last)).thread_id == thread


@pytest.mark.parametrize("line", ["/tasks", "/status"])
async def test_a_double_tap_on_stop_spares_the_job_that_moved_up(bot, line):
    room = bot.direct()
    first, second = await start_job(room), await start_job(room)
    card = await room.command(line)
    await room.click(card, "Stop")
    assert "has just changed" in await room.click(card, "Stop")
    await room.sees("Ended at a person's request")
    assert "In the background (1)" in (await room.command(line)).text
    assert first.is_running() or second.is_running()
