"""Choosing a model and an effort."""

import pytest
from harness import USER, served


async def test_a_model_and_an_effort_apply_to_the_next_turn_of_the_same_session(bot):
    room = bot.direct(USER)
    first = await served(room, bot.model)
    picker = await room.command("/model")
    await room.click(picker, "deepseek-official/deepseek-v4-pro")
    assert "deepseek-v4-pro` (chosen here)" in picker.text
    assert picker.buttons["deepseek-official/deepseek-v4-pro"]["type"] == "primary"
    await room.click(efforts := await room.command("/effort"), "low")
    assert "Now: **low**" in efforts.text
    second = await served(room, bot.model)
    assert (first.body["model"], second.body["model"]) == ("deepseek-flash", "deepseek-v4-pro")
    assert second.body["output_config"]["effort"] == "low"
    assert first.session == second.session
    await room.click(picker, "Back to the default")
    assert "deepseek-flash` (dsh's built-in default)" in picker.text


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("/model use deepseek-v4-por", "Did you mean deepseek-v4-pro?"),
        ("／ＭＯＤＥＬ　use “DeepSeek-V4-Pro”", "uses deepseek-official/deepseek-v4-pro"),
        ("/model deepseek-v4-pro", "Usage: /model use <model>"),
        ("/model usse", "Did you mean /model use?"),
        ("/effort hihg", "Did you mean high?"),
    ],
)
async def test_typed_input_is_understood_or_explained(commands, line, reply):
    assert reply in await commands.send(line)
