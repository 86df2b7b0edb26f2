"""From a typed line to its command."""

import pytest


@pytest.mark.parametrize("line", ["/invite list", "/providers", "/key set"])
async def test_private_matters_stay_out_of_groups(bot, line):
    assert "in a direct chat" in (await bot.group(allowed=False).command(line)).text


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
