"""What holds for every command in the table."""

import importlib
import pkgutil
import re
from string import Formatter

import pytest
from harness import ADMIN, MEMBER, STRANGER, USER
from in_process import COMMANDS, GROUP, direct, sample_line

import dsh_lark
from dsh_lark.cards import kit
from dsh_lark.core.chat import AccessLevel, Scope
from dsh_lark.core.text import Text, split_command
from dsh_lark.demo.platform.validation import check_card, walk
from dsh_lark.extension.arguments import parse

NAMES = [name for command in COMMANDS for name in (command.name, *command.aliases)]
CHINESE = re.compile("[\u4e00-\u9fff]")
ENDS_THE_DAEMON = {"safemode"}


def button(room, text):
    scope = Scope(room.chat.id, room.chat.mode != "p2p")
    return kit.addressed(kit.button("Go", text), scope, "en")


async def press(room, text, person):
    """Returns the bot's answer to a button with this line, on a card of its own."""
    pressed = button(room, text)
    post = room.say(kit.card(pressed), kind="interactive", deliver=False, mention=False)
    return await room.bot.events.click(post, pressed, person)


def texts(value):
    if isinstance(value, Text):
        yield value
    elif isinstance(value, dict):
        for child in value.values():
            yield from texts(child)


def test_each_name_is_one_command_that_can_be_typed():
    assert len(NAMES) == len(set(NAMES))
    assert all(split_command(f"/{name}")[0] == name.split()[0] for name in NAMES)
    assert all(command.level > AccessLevel.STRANGER for command in COMMANDS)
    for command in COMMANDS:
        parse(command, sample_line(command).removeprefix(f"/{command.name}"))
        assert CHINESE.search(command.help.render("zh")), command.name
        assert not CHINESE.search(command.help.render("en")), command.name


def test_every_text_takes_the_same_values_in_both_languages():
    modules = [found.name for found in pkgutil.walk_packages(dsh_lark.__path__, "dsh_lark.") if "texts" in found.name]
    every = [text for name in modules for text in texts(vars(importlib.import_module(name)))]
    assert len(every) > len(COMMANDS)
    for text in every:
        zh, en = (
            {name for _, name, _, _ in Formatter().parse(side) if name is not None} for side in (text.zh, text.en)
        )
        assert zh == en, text
        assert text.zh and text.en, text


async def test_every_command_answers_in_both_languages_with_valid_cards(own_bot):
    """The stand-in platform refuses an invalid card."""
    bot = await own_bot.start()
    rooms = {command.name: bot.direct() for command in COMMANDS}
    for command in (command for command in COMMANDS if command.name.split()[0] not in ENDS_THE_DAEMON):
        answer = await press(rooms[command.name], sample_line(command), ADMIN)
        if toast := answer.get("toast"):
            assert CHINESE.search(toast["i18n"]["zh_cn"]), command.name
            assert toast["content"] == toast["i18n"]["en_us"], command.name
            assert "internal error" not in toast["content"], command.name
        elif not answer:
            await rooms[command.name].sees(lambda _post: True)
    cards = [post.card for room in rooms.values() for post in room.chat.posts if post.card]
    for card in cards:
        check_card(card)
        for node, _ in walk(card):
            assert not CHINESE.search(node.get("content", "")) or "`" in node["content"], node
            for behavior in node.get("behaviors", ()):
                if behavior["type"] == "callback":
                    assert any(f"{behavior['value']['line']} ".startswith(f"/{name} ") for name in NAMES), node
    assert bot.platform.refused == []


@pytest.mark.parametrize(
    ("level", "person", "scope"), [(AccessLevel.ADMIN, USER, None), (AccessLevel.USER, MEMBER, GROUP)]
)
async def test_a_lower_level_is_refused_by_text_and_by_button(commands, level, person, scope):
    above = [command for command in COMMANDS if command.level is level]
    assert above
    for command in above:
        expected = f"/{command.name} is for the"
        assert expected in await commands.send(sample_line(command), person, scope)
        assert expected in (await commands.press(sample_line(command), person, scope)).text
    assert await commands.daemon.store.ledger.latest((scope or direct(person)).key) is None


async def test_a_stranger_is_refused_by_button_and_unheard_by_text(bot):
    group = bot.group(allowed=False)
    for line in (sample_line(command) for command in COMMANDS if command.level is AccessLevel.MEMBER):
        assert "not allowed" in (await press(group, line, STRANGER))["toast"]["content"]
        message = group.say(line, STRANGER)
        await bot.until(lambda message=message: message.id in bot.events.acknowledged)
    assert group.posts == []
    assert bot.sql("SELECT * FROM jobs WHERE sender = ?", STRANGER) == []


async def test_a_buttons_refusal_is_a_toast(bot):
    answer = await press(bot.direct(USER), "/isolation member", USER)
    assert "/isolation is for the" in answer["toast"]["content"]
