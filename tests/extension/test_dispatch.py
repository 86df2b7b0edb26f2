"""From a typed line to its command."""

import pytest
from harness import MEMBER, USER
from hypothesis import given
from hypothesis import strategies as st
from in_process import GROUP, OTHER_GROUP

from dsh_lark.core.text import split_command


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


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "/stop。",
            "/stop.",
            "/stop！！",
            "/STOP~",
            "/stop…",
            "/停止。",
            "/停止吧",
            "/stop一下",
            "/stop\u200b",
            "、stop",
        ),
        *("/stop 。", "/stop please", "/stop now!", "/stop，别改了", "/stop, wrong file"),
        *("/stop 别改了", "/stop wrong file", "/停止 改错了"),
    ],
)
async def test_stop_is_the_command_with_whatever_people_add(commands, typed):
    assert await commands.send(typed) == await commands.send("/stop")


@pytest.mark.parametrize("line", ["/density compact", "/ws list", "/ws", "/jobs", "/jobs show 7", "/stop 3"])
async def test_a_full_stop_after_any_command_changes_nothing(commands, line):
    assert await commands.send(f"{line}。") == await commands.send(line)


@given(st.sampled_from(["stop", "new", "停止", "新会话", "commit-all"]), st.text("。.!！?？~～…,， ", max_size=8))
def test_closing_marks_are_no_part_of_a_name(name, marks):
    assert split_command(f"/{name}{marks.replace(' ', '')}") == (name, "")


@pytest.mark.parametrize(
    "text",
    [
        *("/login returns 500, fix it", "/login 返回500，修一下", "/login返回500", "/登录接口报错了", "/review this"),
        *("/stats returns 500, fix it", "/commit, why does it fail?", "/commit接口报错", "/status.json is stale"),
        *("/login broke in 0123456789abcdef0123456789abcdef01234567, fix it", "、然后呢"),
        "sk-toggleable__content",
    ],
)
async def test_a_sentence_that_starts_with_a_slash_is_for_the_agent(commands, text):
    dispatcher = commands.daemon.dispatcher
    assert not dispatcher.recognises(text) and dispatcher.storable(text) == text


@pytest.mark.parametrize("line", ["/kye set openai hunter2 x", "/apikey sk-0123456789abcdef"])
async def test_a_mistyped_command_with_a_key_is_not_stored(commands, line):
    assert commands.daemon.dispatcher.storable(line) == line.split()[0]


@pytest.mark.parametrize("line", ["/review", "/rest", "/news", "/discord", "/und", "/ws remov x", "/role claer"])
async def test_a_destructive_command_is_never_a_guess(commands, line):
    reply = await commands.send(line)
    assert "There is no command" in reply and "Did you mean" not in reply


async def test_only_what_a_person_may_use_is_suggested(commands):
    assert "Did you mean /doctor?" in await commands.send("/docter")
    assert "/doctor" not in await commands.send("/docter", USER)
    assert "/density" not in await commands.send("/densty", MEMBER, GROUP)
    assert "/invite admin" not in await commands.send("/invite", USER)
    assert "role and above" in await commands.send("/provider", MEMBER, GROUP)
