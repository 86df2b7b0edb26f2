"""A click runs once, and its result reaches the chat."""

import math
import resource
import uuid

import anyio
import psutil
from harness import ADMIN, has_ended, waiting
from work_helpers import git, put, repository, room_in

from dsh_lark.cards import kit
from dsh_lark.core.chat import Scope
from dsh_lark.demo.model import Step, call
from dsh_lark.demo.platform.server import Fault


def button(room, line):
    return kit.addressed(kit.button("Press", line), Scope(room.chat.id), "en")


def replies(room, card):
    return [post for post in room.posts if post.parent_id == card.id]


async def test_a_click_cut_short_by_a_kill_is_reported_and_never_runs_again(own_bot):
    bot = await own_bot.start()
    room, event_id = bot.direct(), uuid.uuid4().hex
    card, press = await room.command("/help"), button(room, "/newg Twice")
    bot.platform.faults.append(outage := Fault("POST /im/v1/chats", 1, 503, math.inf))
    assert "Working on it" in str(await bot.events.click(card, press, ADMIN, event_id=event_id))
    await bot.kill()
    outage.times = 0
    await bot.start()
    assert "/newg Twice" in (await room.sees("restarted during this button")).text
    assert await bot.events.click(card, press, ADMIN, event_id=event_id) == {}
    assert "Twice" not in [chat.name for chat in bot.world.chats.values()]


async def test_a_result_whose_acknowledgement_is_lost_is_sent(own_bot):
    bot = await own_bot.start()
    room = bot.direct()
    card = await room.command("/help")
    bot.platform.faults.append(outage := Fault("POST /im/v1/chats", 1, 503, math.inf))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(bot.events.click, card, button(room, "/newg Made"), ADMIN)
        await bot.until(lambda: any(call.injected for call in bot.platform.calls))
        await bot.events.disconnect()
        outage.times = 0
    await bot.until(lambda: "Made" in card.text)


async def test_a_failed_click_leaves_its_reason_in_the_chat(bot):
    room = bot.direct()
    card = await room.command("/help")
    toast = await room.click(card, button(room, "/ws use nowhere"))
    assert (await room.sees(lambda post: post.parent_id == card.id)).text == toast != ""


async def test_a_forms_fields_are_never_stored(bot):
    room, secret = bot.direct(), uuid.uuid4().hex
    card = await room.command("/help")
    await room.click(card, button(room, "/model"), form={"model": secret})
    await room.sees(lambda post: post.parent_id == card.id)
    await room.command("/timeout")
    assert bot.sql("SELECT 1 FROM jobs WHERE kind = 'click' AND reply_to = ?", card.id)
    assert not any(secret.encode() in file.read_bytes() for file in bot.state.glob("state.db*"))


async def test_on_a_full_disk_stop_and_answers_work_and_other_clicks_say_why_not(own_bot):
    bot = await own_bot.start()
    running, asking = bot.direct(), bot.direct()
    running.say(bot.model.script(Step("Busy", hold=anyio.Event())))
    card = await running.sees("Busy")
    question = call("ask_user_question", questions=[{"id": "q", "question": "Which?"}])
    message = asking.say(task := bot.model.script(question, "Thanks."))
    prompt = await waiting(asking, message)
    psutil.Process(bot.process.pid).rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert "This click did nothing" in await running.click(card, button(running, "/new"))
    assert await running.click(card, "Stop") == "Stopped."
    await asking.click(prompt, "Submit", form={"text0": "The blue one"})
    assert "The blue one" in (await bot.asked(task, 2)).text
    await bot.until(lambda: has_ended(card))


async def test_results_wait_out_an_outage_and_a_restart(own_bot):
    """The outage lasts until the quick retries of a send are spent."""
    bot = await own_bot.start()
    put(repo := repository(bot.folder()), {"app.txt": "Changed\n"})
    typing, posting, clicking = await room_in(bot, repo), bot.direct(), bot.direct()
    line = (await typing.command("/discard")).buttons["Confirm"]["behaviors"][0]["value"]["line"]
    card = await clicking.command("/help")
    bot.platform.faults.append(outage := Fault("/im/v1/messages", 1, 503, math.inf))
    discard, listing = typing.say(line), posting.say("/invite list")
    await clicking.click(card, button(clicking, "/ws use nowhere"))
    await bot.logs("reply_undelivered", 2)
    outage.route = f"{outage.route}/{{}}/reply"
    outage.containing = "Discarded"
    assert (await posting.sees(lambda post: post.parent_id == listing.id)).card
    assert "nowhere" in (await clicking.sees(lambda post: post.parent_id == card.id)).text
    await bot.kill()
    outage.times = 0
    await bot.start()
    assert "Discarded" in (await typing.sees(lambda post: post.parent_id == discard.id)).text
    assert len(replies(typing, discard)) == 1 and git(repo, "status", "--porcelain") == ""


async def test_a_refused_result_never_advises_running_the_command_again(own_bot):
    bot = await own_bot.start()
    bot.platform.faults.append(Fault("/reply", 230001))
    reply = await bot.direct().command("/new")
    assert "The command was handled" in reply.text and "again" not in reply.text


async def test_a_click_that_was_read_too_late_has_its_result_sent(own_bot):
    bot = await own_bot.start()
    room, daemon = bot.direct(), psutil.Process(bot.process.pid)
    card = await room.command("/help")
    daemon.suspend()
    try:
        assert await bot.events.click(card, button(room, "/status"), ADMIN) is None
    finally:
        daemon.resume()
    await bot.until(lambda: card.text.startswith("Status"))
