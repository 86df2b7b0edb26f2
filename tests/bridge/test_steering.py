"""Follow-ups, and turns that nobody asked for."""

import anyio
from harness import has_ended

from dsh_lark.demo.model import Step, call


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


async def test_a_turn_that_dsh_starts_gets_its_own_card(bot):
    room, go_on = bot.direct(), anyio.Event()
    child = bot.model.script(Step("Child", hold=go_on))
    first = await room.ask(
        bot.model.script(call("subagent", description="Help", prompt=child), "Delegated.", "The child is back.")
    )
    go_on.set()
    second = await room.sees(lambda post: has_ended(post) and "The child is back." in post.text)
    assert second is not first
