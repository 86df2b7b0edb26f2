"""Each stated limit, tried on one daemon whose memory is capped."""

import resource

import anyio
import psutil
import pytest
from harness import USER, Bot, bash, has_ended, needs_sandbox

from dsh_lark.bridge.limits import MESSAGES_PER_MINUTE, OPEN_SESSIONS, QUEUE_DEPTH, RUNS_AT_ONCE
from dsh_lark.demo.model import Step
from dsh_lark.demo.platform.world import Post

MEMORY_CAP = 600 * 2**20
"""Of address space that may be written to, which counts each thread's whole stack."""


@pytest.fixture(scope="module")
async def bot(scratch):
    async with Bot.create(scratch / "limits") as bot:
        await (await bot.start()).direct().ask(bot.model.script("Warm."))
        psutil.Process(bot.process.pid).rlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        yield bot
        assert [call for call in bot.platform.refused if "resources" not in call.route] == []


async def test_runs_at_once_and_open_sessions(bot):
    go_on, rooms = anyio.Event(), [bot.direct() for _ in range(RUNS_AT_ONCE)]
    task = bot.model.script(Step("Busy", hold=go_on))
    for room in rooms:
        room.say(task)
    await bot.asked(task, RUNS_AT_ONCE)
    assert "tasks at once" in (await bot.direct().command(task)).text
    go_on.set()
    await bot.until(lambda: all(room.posts and has_ended(room.posts[0]) for room in rooms))
    with anyio.fail_after(40):
        # Nothing on the platform shows that a session closed.
        while sum(file.path.endswith("session.lock") for file in bot.dsh().open_files()) > OPEN_SESSIONS:  # noqa: ASYNC110
            await anyio.sleep(0.5)
    await rooms[0].ask(again := bot.model.script("Resumed."))
    assert task in (await bot.asked(again)).text


@needs_sandbox
async def test_a_tool_that_floods_its_output_costs_the_daemon_nothing(bot):
    daemon, room = psutil.Process(bot.process.pid), bot.direct()
    await room.command("/density detailed")
    before = daemon.memory_info().rss
    assert "✓ bash" in (await room.ask(bot.model.script(bash("yes | head -c 100000000"), "Survived."))).text
    assert daemon.memory_info().rss - before < 10 * 2**20


async def test_a_full_queue_says_so(bot):
    room = bot.direct()
    room.say(bot.model.script(Step("Busy", hold=anyio.Event())))
    await room.sees("Busy")
    sent = [room.say(f"/queue task {number}") for number in range(QUEUE_DEPTH + 1)]
    assert (await room.sees("The queue is full")).parent_id == sent[-1].id


async def test_a_flood_from_one_person_is_refused_and_others_are_served(bot):
    flood = bot.direct(USER)
    for number in range(MESSAGES_PER_MINUTE + 200):
        flood.say({"file_key": f"file_{number}", "file_name": "a.txt"}, kind="file")
    await flood.sees("Too many messages")
    assert "Served." in (await bot.direct().ask(bot.model.script("Served."))).text
    assert len(flood.posts) < 10


async def test_attachments_past_the_limits_are_named(bot):
    room, task = bot.direct(), bot.model.script("Fine.")
    files = [{"file_key": bot.world.add_file("", b"text"), "file_name": f"{number}.txt"} for number in range(21)]
    files[0] = {"file_key": bot.world.add_file("", bytes(100 * 2**20 + 1)), "file_name": "huge.bin"}
    card = await room.ask({"title": "", "content": [[{"tag": "text", "text": task}]], "files": files}, kind="post")
    assert "huge.bin could not be downloaded" in card.text and "Only 20 attachments" in card.text
    assert (await bot.asked(task)).text.count("<file path=") == 19


async def test_a_merged_forward_is_read_to_a_limited_depth(bot):
    room, task = bot.direct(), bot.model.script("Fine.")
    forward = level = room.say({}, kind="merge_forward", deliver=False)
    for depth in range(1, 8):
        inner = Post(room.chat, USER, "merge_forward", {})
        level.children = [Post(room.chat, USER, "text", {"text": f"depth{depth}"}), inner]
        level = inner
    bot.events.deliver(forward)
    await room.sees("tell me what to do")
    assert "nested more than 5 deep" in (await room.ask(task)).text
    prompt = (await bot.asked(task)).text
    assert f"{USER}: depth1" in prompt and "depth5" in prompt and "depth6" not in prompt


async def test_a_fragmented_message_is_joined_and_an_oversized_one_refused(bot):
    room, task = bot.direct(), bot.model.script("Fine.")
    await room.ask(text := f"{'长' * 40_000} {task}")
    assert text in (await bot.asked(task)).text
    assert "Send it as a file" in (await room.command("x" * 200_001)).text
