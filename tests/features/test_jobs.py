"""The queue, as people see and change it."""

import anyio
from harness import MEMBER, OTHER, USER, has_ended

from dsh_lark.demo.model import Step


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
