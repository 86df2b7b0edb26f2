"""What every adapter must do, on the real dsh."""

import anyio
import psutil
import pytest
from harness import Bot

from dsh_lark.demo.model import Step

ADAPTERS = ("sdk", "acp", "headless")


@pytest.fixture(scope="module", params=ADAPTERS)
async def bot(request, scratch):
    async with Bot.create(scratch / f"contract-{request.param}", adapter=request.param) as bot:
        yield await bot.start()


async def test_it_answers_runs_tools_and_remembers_also_after_a_restart(bot):
    room, long = bot.direct(), "长" * 3000 + " The end."
    first = bot.model.script(
        Step("Writing.", tools=[("write", {"file_path": "note.txt", "content": "hello"})]), Step(long, thinking="Hm.")
    )
    message = room.say(first)
    card = await room.ending(message)
    assert "✅ Done" in card.text
    assert (bot.workspace / "note.txt").read_text() == "hello"
    await room.sees(lambda post: "Writing." in post.text and "write" in post.text)
    await room.sees("The end.")

    await room.ask(second := bot.model.script("Two."))
    assert first in (await bot.asked(second)).text

    started = psutil.Process(bot.process.pid).children(recursive=True)
    await bot.stop()
    assert [process for process in started if process.is_running() and process.status() != "zombie"] == []
    await bot.start()
    await room.ask(third := bot.model.script("Three."))
    request = await bot.asked(third)
    assert request.session == (await bot.asked(first)).session
    assert long in request.text


async def test_stop_and_a_killed_runtime_end_the_turn_and_keep_the_session(bot):
    room = bot.direct()
    message = room.say(stopped := bot.model.script(Step("Half", hold=anyio.Event())))
    await bot.asked(stopped)
    room.say("/stop")
    assert "⏹ Stopped" in (await room.ending(message)).text

    message = room.say(killed := bot.model.script(Step("Half", hold=anyio.Event())))
    assert stopped in (await bot.asked(killed)).text
    runtime = bot.dsh()
    assert not any(bot.platform.app_secret in value for value in runtime.environ().values())
    runtime.kill()
    assert "⚠️ Interrupted" in (await room.ending(message)).text

    card = await room.ask(after := bot.model.script("Back."))
    assert "Back." in card.text
    assert stopped in (await bot.asked(after)).text
    assert len(bot.model.asked(stopped)) == len(bot.model.asked(killed)) == 1


async def test_a_model_error_fails_the_turn_and_names_the_next_step(bot):
    card = await bot.direct().ask(bot.model.script(Step(status=401)))
    assert "❌ Failed" in card.text
    assert "/key set" in card.text
