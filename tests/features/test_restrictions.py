"""What an admin restricts stays restricted, and nobody changes another person's scope."""

import re
from dataclasses import replace

import anyio
import pytest
from harness import ADMIN, OTHER, USER
from in_process import GROUP

from dsh_lark.demo.model import Step

THREAD = replace(GROUP, thread_id="omt_1")
RESTRICTIONS = pytest.mark.parametrize(
    ("restrict", "lift", "shown"),
    [
        ("/permission read-only", "/permission workspace-write", "read-only"),
        ("/role set reader", "/role clear", "Reader"),
        ("/role set reader", "/role set free", "Reader"),
    ],
)


@pytest.fixture
async def commands(commands):
    await commands.send("/role save reader Reader --tools read")
    await commands.send("/role save free Free")
    return commands


@RESTRICTIONS
@pytest.mark.parametrize("isolation", ["topic", "member", "group"])
async def test_a_user_lifts_an_admins_restriction_nowhere_in_the_group(commands, isolation, restrict, lift, shown):
    for earlier in ("member", "topic"):
        await commands.send(f"/isolation {earlier}", scope=GROUP)
        await commands.send(lift, USER, THREAD)
    await commands.send(restrict, scope=GROUP)
    await commands.send(f"/isolation {isolation}", scope=GROUP)
    (commands.workspace / "inner").mkdir()
    await commands.send("/cd inner", USER, GROUP)
    for place in (GROUP, THREAD):
        await commands.send(restrict, USER, place)
        assert "only an admin" in await commands.send(lift, USER, place)
        assert shown in await commands.send("/status", USER, place)


@RESTRICTIONS
async def test_a_restriction_that_an_admin_lifted_is_the_users_to_set_and_lift(commands, restrict, lift, shown):
    await commands.send(restrict, scope=GROUP)
    for line in ("/permission workspace-write", "/role clear"):
        await commands.send(line, scope=GROUP)
    await commands.send(restrict, USER, GROUP)
    assert shown in await commands.send("/status", USER, GROUP)
    await commands.send(lift, USER, GROUP)
    assert shown not in await commands.send("/status", USER, GROUP)


async def test_a_threads_restriction_stays_when_the_groups_is_lifted(commands):
    await commands.send("/permission read-only", scope=THREAD)
    await commands.send("/permission workspace-write", scope=GROUP)
    assert "only an admin" in await commands.send("/permission workspace-write", USER, THREAD)


@pytest.mark.parametrize("restricted_first", [True, False])
async def test_a_parallel_task_is_bound_too(bot, restricted_first):
    group = bot.group()
    if restricted_first:
        await group.command("/permission read-only")
    group.say(f"/parallel {bot.model.script('Aside.')}", USER)
    card = await group.sees("Aside.")
    if not restricted_first:
        group.say("/permission read-only")
        await group.sees("everyone in this group")
    group.say("/permission workspace-write", USER, parent=card)
    assert (await group.sees("only an admin")).thread_id == card.thread_id


@pytest.mark.parametrize("line", ["/role set free", "/model use deepseek-v4-pro", "/turn undo 1", "/discard", "/new"])
@pytest.mark.parametrize("card_for", [replace(GROUP, member=USER), GROUP])
async def test_a_click_does_not_reach_into_anothers_scope(commands, line, card_for):
    await commands.send("/isolation member", scope=GROUP)

    async def status():
        return re.sub(r"\d{13}", "", await commands.send("/status", USER, GROUP))  # It ends with the time.

    before = await status()
    assert "not from your own conversation" in (await commands.press(line, OTHER, card_for)).text
    assert await status() == before


@pytest.mark.parametrize("person", [USER, ADMIN])
async def test_a_card_works_for_its_owner_and_for_an_admin(commands, person):
    await commands.send("/isolation member", scope=GROUP)
    card = await commands.reply("/role list", USER, GROUP)
    assert list((await commands.click(card, "Free (free)", person)).buttons) == list(card.buttons)
    assert "Free" in await commands.send("/status", USER, GROUP)


async def test_a_person_stops_their_own_task_from_anothers_card(bot):
    group = bot.group()
    await group.command("/isolation member")
    message = group.say(bot.model.script(Step("Busy", hold=anyio.Event())), USER)
    await group.sees("Busy")
    stop = (card := await group.command("/tasks")).buttons["Stop"]
    assert "Only the person" in await group.click(card, stop, OTHER)
    await group.click(card, stop, USER)
    assert "Stopped" in (await group.ending(message)).text
