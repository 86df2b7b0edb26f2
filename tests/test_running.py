"""Stopping, steering, queueing, and turns that nobody asked for."""

import anyio
import psutil
import pytest
from harness import MEMBER, OTHER, USER, bash, has_ended, needs_sandbox

from dsh_lark.demo.model import Step, call


def sleepers(bot, seconds):
    return [child for child in psutil.Process(bot.process.pid).children(True) if child.cmdline() == ["sleep", seconds]]


async def test_stop_in_one_chat_leaves_another_alone(bot):
    one, two, go_on = bot.direct(), bot.direct(), anyio.Event()
    first = bot.model.script(Step("Half", hold=anyio.Event()))
    stopped, other = one.say(first), two.say(bot.model.script(Step("Half", hold=go_on, then=" and the rest.")))
    await one.sees("Half")
    await two.sees("Half")
    one.say("／STOP")
    assert "⏹ Stopped" in (await one.ending(stopped)).text
    go_on.set()
    assert "Half and the rest." in (await two.ending(other)).text
    await one.ask(after := bot.model.script("Still here."))
    assert first in (await bot.asked(after)).text


@needs_sandbox
async def test_stop_ends_subagents_and_background_jobs(bot):
    room, go_on = bot.direct(), anyio.Event()
    child = bot.model.script(Step("Child", hold=go_on, tools=[("glob", {"pattern": "*"})]), "Child again.")
    task = bot.model.script(
        bash("sleep 987", run_in_background=True),
        bash("sleep 0.2"),
        call("subagent", description="Help", prompt=child),
        Step("Waiting", hold=anyio.Event()),
    )
    message = room.say(task)
    await bot.asked(child)
    card = await room.sees("Waiting")
    assert sleepers(bot, "987")
    await room.click(card, "Stop")
    await room.ending(message)
    go_on.set()
    await room.ask(bot.model.script("Next."))
    assert sleepers(bot, "987") == []
    assert len(bot.model.asked(child)) == 1
    assert sum(map(has_ended, room.posts)) == 2


async def test_a_follow_up_steers_the_running_turn(bot):
    room, go_on = bot.direct(), anyio.Event()
    first = room.say(bot.model.script(Step("Looking.", hold=go_on, tools=[("glob", {"pattern": "*"})])))
    await room.sees("Looking.")
    assert "joins the running task" in (await room.command(bot.model.script("Changed course."))).text
    go_on.set()
    assert "Changed course." in (await room.ending(first)).text
    assert "Joined a task" in (await room.command("/jobs")).text


async def test_a_follow_up_that_a_stop_overtakes_is_accounted_for(bot):
    room, late = bot.direct(), bot.model.script("Never.")
    room.say(bot.model.script(Step("Looking.", hold=anyio.Event())))
    await room.sees("Looking.")
    await room.command(late)
    room.say("/stop")
    await room.sees("stopped before it read this")
    await room.ask(after := bot.model.script("Fine."))
    assert late not in (await bot.asked(after)).text


async def test_other_people_wait_in_order_and_can_cancel(bot):
    group, go_on = bot.group(), anyio.Event()
    second, cancelled, recalled, last = (bot.model.script("Fine.") for _ in range(4))
    group.say(bot.model.script(Step("Busy", hold=go_on)), USER)
    await group.sees("Busy")
    waiting = await group.command(second, OTHER)
    doomed = await group.command(cancelled, MEMBER)
    withdrawn = group.say(recalled, MEMBER)
    await group.sees("number 3 in line")
    final = await group.command(f"/queue {last}", USER)
    assert "number 1 in line" in waiting.text
    assert last in (await group.command("/queue")).text
    assert "Only the person" in await group.click(doomed, "Cancel", OTHER)
    await group.click(doomed, "Cancel", MEMBER)
    bot.events.recall(withdrawn)
    await group.sees("was recalled")
    go_on.set()
    await bot.until(lambda: has_ended(waiting) and has_ended(final))
    assert "Cancelled" in doomed.text
    assert [
        request.marker for request in bot.model.requests if request.marker in (second, cancelled, recalled, last)
    ] == [second, last]


async def test_a_turn_that_dsh_starts_gets_its_own_card(bot):
    room, go_on = bot.direct(), anyio.Event()
    child = bot.model.script(Step("Child", hold=go_on))
    first = await room.ask(
        bot.model.script(call("subagent", description="Help", prompt=child), "Delegated.", "The child is back.")
    )
    go_on.set()
    second = await room.sees(lambda post: has_ended(post) and "The child is back." in post.text)
    assert second is not first


@pytest.mark.parametrize("typed", ["/HELP", "／ｈｅｌｐ", "  /help\u3000", "/帮助"])
async def test_a_command_is_found_however_it_is_typed(bot, typed):
    assert "/stop" in (await bot.group().command(typed)).text


async def test_mistakes_get_usage_and_paths_reach_the_model(bot):
    room, before = bot.direct(), len(bot.model.requests)
    assert (await room.command("/provider")).text.startswith("Usage: /provider")
    assert "`/density [compact|standard|detailed]`" in (await room.command("/help density")).text
    assert "Did you mean /density?" in (await room.command("/densty")).text
    assert "Did you mean compact?" in (await room.command("/density compcat")).text
    assert "Did you mean /jobs retry?" in (await room.command("/jobs rerty 3")).text
    assert "Usage: /timeout [N|off|default]" in (await room.command("/timeout -1")).text
    assert "after 12 min" in (await room.command("/timeout １２")).text
    assert len(bot.model.requests) == before
    for path in ("/etc/hosts", "/tmp"):
        assert "Looked." in (await room.ask(f"{path} is wrong {bot.model.script('Looked.')}")).text


@needs_sandbox
async def test_silence_times_out_but_a_tool_or_a_prompt_is_not_silence(own_bot):
    bot = await own_bot.start(run_timeout_ms=1500)
    room, asked = bot.direct(), bot.direct()
    await room.ask(bot.model.script("Warm."))
    question = asked.say(bot.model.script(call("lark_ask_user", question="Well?", kind="text"), "Thanks."))
    await asked.sees("Well?")
    assert "✅ Done" in (await room.ask(bot.model.script(bash("sleep 2"), "Slept."))).text
    card = await room.ask(bot.model.script(Step("Stuck", hold=anyio.Event())))
    assert "⏱ Timed out" in card.text and "/timeout" in card.text
    asked.say("Fine")
    assert "✅ Done" in (await asked.ending(question)).text
