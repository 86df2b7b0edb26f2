"""Every message is accounted for when the daemon or dsh dies."""

import math

import anyio
import psutil
from filelock import FileLock
from harness import OTHER, PATIENCE, USER, bash, escalated, has_ended, needs_sandbox

from dsh_lark.demo.model import Step, call
from dsh_lark.demo.platform.server import Fault


@needs_sandbox
async def test_kill_9_loses_nothing_and_repeats_nothing(own_bot, folder):
    bot = await own_bot.start()
    group, asking, unlucky = bot.group(), bot.direct(), bot.direct()
    cut_short = bot.model.script(Step("Halfway", hold=anyio.Event()))
    steer, queued, last = (bot.model.script("Fine.") for _ in range(3))
    first = group.say(cut_short, USER)
    card = await group.sees("Halfway")
    await group.command(steer, USER)
    waiting = [await group.command(queued, OTHER), await group.command(last, OTHER)]
    asking.say(bot.model.script(escalated(f"touch {folder}/made")))
    prompt = await asking.sees(lambda post: "Allow once" in post.buttons)
    allow = prompt.buttons["Allow once"]
    await asking.sees("see the card above")
    go_on = anyio.Event()
    unlucky.say(finished := bot.model.script(Step("Start", hold=go_on, then=" and end.")))
    undelivered = await unlucky.sees("Start")
    bot.platform.faults.append(outage := Fault("/cardkit", 300120, 500, times=math.inf))
    go_on.set()
    await bot.until(lambda: sum(call.code == 300120 and "Done" in str(call.body) for call in bot.platform.calls))

    await bot.kill()
    outage.times = 0
    await bot.start()
    bot.events.deliver(first)

    await bot.until(lambda: all(map(has_ended, [card, undelivered, *waiting])) and "Expired" in prompt.text)
    assert "⚠️ Interrupted" in card.text
    assert "Start and end." in undelivered.text and len(unlucky.posts) == 1
    assert "expired" in await asking.click(prompt, allow)
    ours = (cut_short, steer, queued, last, finished)
    assert [request.marker for request in bot.model.requests if request.marker in ours] == [
        cut_short,
        finished,
        steer,
        queued,
        last,
    ]
    resumed = await bot.asked(last)
    assert resumed.session == (await bot.asked(cut_short)).session
    assert resumed.text.count(cut_short) == resumed.text.count(steer) == 1

    bot.model.script("Carried on.", marker=cut_short)
    assert await group.click(card, "Continue", USER) == "Started."
    assert "already run again" in await group.click(card, "Retry", USER)
    await group.sees(lambda post: has_ended(post) and "Carried on." in post.text)
    assert "was cut short" in (await bot.asked(cut_short, 2)).text
    assert not (folder / "made").exists()
    assert bot.platform.refused == []


async def test_a_crashs_leftover_processes_are_reaped_and_no_others(own_bot):
    bot = await own_bot.start()
    room = bot.direct()
    await room.command("/permission full confirm")
    await room.ask(bot.model.script(bash("sleep 986", run_in_background=True), bash("sleep 0.2"), "Left running."))
    family = psutil.Process(bot.process.pid).children(True)
    assert ["sleep", "986"] in [process.cmdline() for process in family]
    async with await anyio.open_process(["sleep", "986"]) as bystander:
        bot.dsh().suspend()
        await bot.kill()
        await bot.start()
        await room.ask(bot.model.script("Back."))
        assert [process for process in family if process.is_running() and process.status() != "zombie"] == []
        assert bystander.returncode is None
        bystander.kill()


async def test_when_dsh_dies_its_chats_are_told_and_it_restarts(own_bot):
    bot = await own_bot.start()
    room, idle = bot.direct(), bot.direct()
    await idle.ask(remembered := bot.model.script("Noted."))
    message = room.say(task := bot.model.script(Step("Halfway", hold=anyio.Event())))
    await room.sees("Halfway")
    bot.dsh().kill()
    card = await room.ending(message)
    assert "dsh exited unexpectedly" in card.text and "Halfway" in card.text
    bot.model.script("Second try.", marker=task)
    await room.click(card, "Retry")
    await room.sees(lambda post: has_ended(post) and "Second try." in post.text)
    asked = call(
        "ask_user_question", questions=[{"id": "q", "question": "Still there?", "options": [{"label": "Here"}]}]
    )
    message = idle.say(later := bot.model.script(asked, "Yes."))
    await idle.click(await idle.sees(lambda post: "Here" in post.buttons), "Here")
    await idle.ending(message)
    assert remembered in (await bot.asked(later)).text


async def test_sigterm_finishes_cards_keeps_the_queue_and_leaves_no_process(own_bot):
    bot = await own_bot.start()
    room, queued = bot.direct(), bot.model.script("Ran later.")
    room.say(bot.model.script(Step("Halfway", hold=anyio.Event())))
    card = await room.sees("Halfway")
    waiting = await room.command(f"/queue {queued}")
    dsh = bot.dsh()
    await bot.stop()
    assert bot.process.returncode == 0
    assert "⚠️ Interrupted" in card.text and not dsh.is_running()
    assert bot.model.asked(queued) == []
    await bot.start()
    await bot.until(lambda: "Ran later." in waiting.text)


async def test_a_damaged_session_is_copied_aside_and_a_lost_one_recapped(own_bot):
    bot = await own_bot.start()
    rooms = [bot.direct(), bot.direct()]
    tasks = [bot.model.script(f"Earlier answer {number}.") for number in range(2)]
    await rooms[1].ask(forgotten := bot.model.script("Fine."))
    await rooms[1].command("/new")
    for room, task in zip(rooms, tasks, strict=True):
        await room.ask(task)
    await bot.stop()
    damaged, lost = [
        next((bot.home / "dsh").glob(f"sessions/*/{bot.model.asked(task)[0].session}/*.zstd")) for task in tasks
    ]
    content = damaged.read_bytes()
    damaged.write_bytes(garbage := content[:300] + b"garbage" * 20 + content[300:])
    lost.unlink()
    await bot.start()
    card = await rooms[0].ask(bot.model.script("Afresh."))
    (copy,) = (bot.state / "damaged-sessions").glob("*/*.zstd")
    assert "Afresh." in card.text and str(copy.parent) in card.text
    assert copy.read_bytes() == damaged.read_bytes() == garbage
    assert "session is gone" in (await rooms[1].ask(after := bot.model.script("Afresh."))).text
    assert "You: Earlier answer 1." in (await bot.asked(after)).text
    assert forgotten not in (await bot.asked(after)).text


async def test_a_session_that_another_process_holds_is_left_alone(bot):
    room, first = bot.direct(), bot.model.script("Fine.")
    await room.ask(first)
    for workspace in (bot.folder(), bot.workspace):  # Leaving closes the session.
        await room.command(f"/cd {workspace}")
    lock = next((bot.home / "dsh").glob(f"sessions/*/{bot.model.asked(first)[0].session}/session.lock"))
    with FileLock(lock, timeout=PATIENCE):
        assert "Another dsh process has this session open" in (await room.ask(bot.model.script("No."))).text
    await room.ask(later := bot.model.script("Yes."))
    assert first in (await bot.asked(later)).text


async def test_a_kill_while_the_first_turn_prepares_keeps_the_order(own_bot):
    bot = await own_bot.start(dsh_command="sh", dsh_args="-c,exec sleep 60")
    room, tasks = bot.direct(), [bot.model.script("Fine.") for _ in range(2)]
    cards = [await room.command(tasks[0]), await room.command(f"/queue {tasks[1]}")]
    await bot.kill()
    await bot.start()
    await bot.until(lambda: all(map(has_ended, cards)))
    assert [request.marker for request in bot.model.requests] == tasks


async def test_a_hung_dsh_is_replaced_and_lost_background_work_is_reported(own_bot):
    bot = await own_bot.start()
    waiting, room = bot.direct(), bot.direct()
    child = bot.model.script(Step("Child", hold=anyio.Event()))
    await waiting.ask(bot.model.script(call("subagent", description="Help", prompt=child), "I will report back."))
    bot.dsh().suspend()
    assert "Revived." in (await room.ask(bot.model.script("Revived."))).text
    await waiting.sees("dsh froze")
