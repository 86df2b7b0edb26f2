"""Listing and revoking grants."""

from pathlib import Path

from harness import ADMIN, MEMBER, STRANGER, USER
from in_process import GROUP, Commands

from dsh_lark.core.chat import Decision
from dsh_lark.core.events import ToolUse
from dsh_lark.demo.platform.validation import walk
from dsh_lark.run.grants import offers, subject_of


def shell(command, **more):
    return ToolUse("call", "bash", {"command": command, **more})


async def give(commands, call, holder=USER, giver=ADMIN):
    holder, giver = (commands.daemon.access.person(person, GROUP.chat_id) for person in (holder, giver))
    await commands.daemon.broker.grants.add(offers(GROUP, holder, call, Path("/project"))["hour"], holder, giver)


def live(commands):
    return [grant.subject.removeprefix("bash: ") for grant in commands.daemon.broker.grants.live()]


def lines(post):
    return [node["behaviors"][0]["value"]["line"] for node, _ in walk(post.card) if node["tag"] == "button"]


async def test_a_double_tap_revokes_one_grant(commands):
    for command in ("one", "two", "three"):
        await give(commands, shell(command))
    before = await commands.reply("/grants", USER, GROUP)
    after = await commands.press(lines(before)[0], USER, GROUP)
    assert lines(after) == lines(before) and "Ended" in after.buttons
    await commands.press(lines(after)[0], USER, GROUP)
    assert live(commands) == ["two", "three"]


async def test_no_two_commands_look_alike(commands):
    padding = "x" * 600
    calls = [
        *(shell(f"{padding[:100]} {end}") for end in ("a", "b")),
        *(shell(f"{padding} {middle} {padding}") for middle in ("a", "b")),
        *(shell("make", **more) for more in ({}, {"workdir": "docs"}, {"sandbox_permissions": "danger-full-access"})),
    ]
    for call in calls:
        await give(commands, call)
        await commands.daemon.store.decisions.record(Decision(GROUP, USER, USER, "hour", subject_of(call)))
    for line in ("/grants", "/audit"):
        card = (await commands.reply(line, USER, GROUP)).card
        assert len({node["content"] for node, _ in walk(card) if "bash: " in node.get("content", "")}) == len(calls)


async def test_a_long_list_of_grants_fits_its_card(commands):
    for number in range(25):
        await give(commands, shell(f"{number}{'长' * 600}"))
    card = await commands.reply("/grants", USER, GROUP)
    assert f"and {25 - len(lines(card))} more" in card.text


async def test_removing_someone_revokes_only_what_they_held_or_gave(commands):
    await commands.send(f"/invite admin {STRANGER}")
    await give(commands, shell("held"), STRANGER, STRANGER)
    await give(commands, shell("gave"), MEMBER, STRANGER)
    await give(commands, shell("a member's"), MEMBER)
    await give(commands, shell("a user's"), USER, USER)
    await commands.send(f"/invite remove {STRANGER}")
    assert live(commands) == ["a member's", "a user's"]


async def test_a_restart_brings_back_no_grant_that_was_revoked_or_lost_its_rights(folder):
    async with Commands.create(folder) as commands:
        await give(commands, shell("revoked"), MEMBER)
        await give(commands, shell("kept"), MEMBER)
        await give(commands, shell("void"), USER, USER)
        await commands.click(await commands.reply("/grants", scope=GROUP), "Revoke")
    async with Commands.create(folder, allowed_users="") as commands:
        await commands.daemon.broker.restore()
        assert live(commands) == ["kept"]
