"""The card of tasks."""

import anyio
from harness import ADMIN, OTHER, USER, has_ended

from dsh_lark.demo.model import Step, call


async def test_tasks_gathers_what_the_asker_may_see(bot):
    busy, asking, broken, desk = (bot.direct(OTHER) for _ in range(4))
    running = busy.say(long := bot.model.script(Step("Busy", hold=anyio.Event())))
    asked = asking.say(question := bot.model.script(call("lark_ask_user", question="Which?", kind="text"), "Thanks."))
    await broken.ask(failing := bot.model.script(Step(status=404)))
    await busy.sees("Busy")
    await asking.sees(lambda post: "Submit" in post.buttons)
    card = await desk.command("/tasks")
    assert all(text in card.text for text in (long, "Which?", failing))
    assert long in (await bot.direct(ADMIN).command("/tasks")).text
    for room, person in ((bot.direct(USER), USER), (bot.group(), OTHER)):
        hidden = (await room.command("/tasks", person)).text
        assert not any(text in hidden for text in (long, "Which?", failing))
    await desk.click(card, "Review")
    await desk.click(await desk.sees("begin with"), "Submit", form={"text0": "The blue one"})
    await asking.ending(asked)
    assert "The blue one" in (await bot.asked(question, 2)).text
    await desk.click(card, "Stop")
    assert "⏹ Stopped" in (await busy.ending(running)).text
    assert long not in card.text and "Which?" not in card.text
    card = await desk.command("/tasks")
    await desk.click(card, "Retry")
    await bot.until(lambda: sum(map(has_ended, broken.posts)) == 2)
    assert (await desk.command("/tasks")).text.count(failing) == 1
