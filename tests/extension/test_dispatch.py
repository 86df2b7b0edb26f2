"""From a typed line to its command."""

import pytest
from in_process import GROUP, OTHER_GROUP


@pytest.mark.parametrize("line", ["/invite list", "/providers", "/key set"])
async def test_private_matters_stay_out_of_groups(commands, line):
    assert "in a direct chat" in await commands.send(line, scope=OTHER_GROUP)


@pytest.mark.parametrize("typed", ["/HELP", "／ｈｅｌｐ", "  /help\u3000", "/帮助"])
async def test_a_command_is_found_however_it_is_typed(commands, typed):
    assert "/stop" in await commands.send(typed, scope=GROUP)


async def test_a_family_alone_gets_its_usages(commands):
    assert (await commands.send("/provider")).startswith("Usage: /provider")


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("/densty", "Did you mean /density?"),
        ("/density compcat", "Did you mean compact?"),
        ("/jobs rerty 3", "Did you mean /jobs retry?"),
        ("/timeout -1", "Usage: /timeout [N|off|default]"),
    ],
)
async def test_a_mistake_gets_a_suggestion_or_the_usage(commands, line, reply):
    assert reply in await commands.send(line)


async def test_a_path_reaches_the_model_and_a_command_never_does(bot):
    room, task = bot.direct(), bot.model.script("Leaked.")
    assert "Did you mean /density?" in (await room.command(f"/densty {task}")).text
    assert "/stop" in (await bot.group().command("  ／ｈｅｌｐ\u3000")).text
    for path in ("/etc/hosts", "/tmp"):
        assert "Looked." in (await room.ask(f"{path} is wrong {(looked := bot.model.script('Looked.'))}")).text
    assert "/densty" not in (await bot.asked(looked)).text and bot.model.asked(task) == []
