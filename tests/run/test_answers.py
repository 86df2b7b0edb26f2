"""A message runs the real dsh, and its answer streams back whole."""

import re

import anyio
from harness import ADMIN, bash, needs_sandbox

from dsh_lark.demo.model import Step, call
from dsh_lark.demo.platform.validation import live_tags, walk


def long_answer(sections):
    return "".join(
        f"## 第 {n} 节 Section {n}\n\n{'这是一段中文说明，mixed with English words. ' * 8}mark{n}a\n\n"
        f"| 名称 | value |\n|---|---|\n| 行 | mark{n}b |\n\n```python\nprint('<b>mark{n}c</b>')\n```\n\n"
        for n in range(sections)
    )


@needs_sandbox
async def test_a_task_edits_a_file_runs_a_command_and_streams(bot):
    room, path, go_on = bot.direct(), bot.folder() / "hello.txt", anyio.Event()
    task = bot.model.script(
        call("write", file_path=str(path), content="hello\n"),
        bash(f"tr a-z A-Z < {path}; echo options:$NODE_OPTIONS:"),
        Step("It says ", thinking="Checking the output.", hold=go_on, then="HELLO."),
    )
    message = room.say(task)
    card = await room.sees("It says")
    assert "Stop" in card.buttons
    go_on.set()
    assert await room.ending(message) is card
    assert path.read_text() == "hello\n"
    assert "HELLO\noptions::" in bot.model.asked(task)[-1].tool_results[-1]
    for shown in ("It says HELLO.", "✅ Done", "Tool steps (2)", "Checking the output.", "out tokens"):
        assert shown in card.text
    assert not card.card["config"]["streaming_mode"]


async def test_a_chat_keeps_its_session_until_new(bot):
    room = bot.direct()
    first, second, third = (bot.model.script("Fine.") for _ in range(3))
    await room.ask(first)
    await room.ask(second)
    assert "New session" in (await room.command("/reset")).text
    await room.ask(third)
    assert first in (await bot.asked(second)).text
    assert first not in (await bot.asked(third)).text


async def test_a_100_kb_answer_arrives_whole_as_a_file(bot):
    room, answer = bot.direct(), long_answer(190)
    assert len(answer.encode()) > 100_000
    card = await room.ask(bot.model.script(Step(re.findall(r"(?s).{1,200}", answer), pace=0.002)))
    assert "mark0a" in card.text
    assert await room.file() == ("answer.md", answer.encode())


async def test_an_answer_with_many_tables_is_split_over_cards(bot):
    room = bot.direct()
    await room.ask(bot.model.script(long_answer(8)))
    await room.sees("Part 3 of 3")
    assert re.findall(r"mark\d+[abc]", "".join(post.text for post in room.posts)) == re.findall(
        r"mark\d+[abc]", long_answer(8)
    )


async def test_agent_text_cannot_mention_inject_or_leak(bot):
    room, secret = bot.direct(), bot.platform.app_secret
    hostile = f"<at id=all></at> <at id={ADMIN}></at> ![x](http://127.0.0.1/x.png) [y](javascript:alert)"
    hostile += f" {secret} sk-{'a1' * 16}"
    card = await room.ask(bot.model.script(Step(hostile, thinking=hostile)))
    assert [tag for node, _ in walk(card.card) for tag in live_tags(node.get("content", ""))] == []
    assert secret not in str(card.card)
    assert "a1a1" not in str(card.card)


async def test_a_secret_split_across_deltas_is_never_shown(bot):
    room, secret, go_on = bot.direct(), bot.platform.app_secret, anyio.Event()
    message = room.say(bot.model.script(Step(f"The value is {secret[:-3]}", hold=go_on, then=f"{secret[-3:]}.")))
    card = await room.sees("The value is")
    assert secret[:8] not in card.text
    go_on.set()
    assert "The value is [redacted]." in (await room.ending(message)).text


async def test_todos_and_densities(bot):
    room = bot.direct()
    todos = [{"content": "Read it", "status": "completed"}, {"content": "Fix it", "status": "in_progress"}]
    steps = (call("todo_write", todos=todos), call("glob", pattern="*.nothing"), "Finished.")
    standard = (await room.ask(bot.model.script(*steps))).text
    await room.command("/density compact")
    compact = (await room.ask(bot.model.script(*steps))).text
    await room.command("/density detailed")
    detailed = (await room.ask(bot.model.script(*steps))).text
    assert "☑ Read it" in standard and "▶ Fix it" in standard and "No files found" not in standard
    assert "Read it" not in compact and "Finished." in compact
    assert "No files found" in detailed


async def test_a_group_sees_tool_names_but_no_data_or_reasoning(bot):
    steps = (Step(thinking="private thought", tools=[("glob", {"pattern": "private-pattern"})]), "Finished.")
    card = await bot.group().ask(bot.model.script(*steps))
    assert "glob" in card.text
    assert "private" not in str(card.card)


async def test_model_failures_say_what_to_do_and_ring(bot):
    room = bot.direct()
    assert "rejected the key" in (await room.ask(bot.model.script(Step(status=401)))).text
    await room.sees(f'<at user_id="{ADMIN}"></at> ❌ Failed')
    assert "rate limiting" in (await room.ask(bot.model.script(Step(status=429)))).text
    assert "length limit" in (await room.ask(bot.model.script(Step("Cut", stop_reason="max_tokens")))).text


async def test_nothing_but_the_conversation_goes_to_the_model(bot):
    await bot.direct().ask(task := bot.model.script("Fine."))
    assert [field for field in (await bot.asked(task)).body if field.startswith("dsh_")] == []
    assert not any("warm-up" in request.text for request in bot.model.requests)
    assert bot.platform.app_secret not in str(bot.dsh().environ())
