"""Inviting and removing people."""

import json

import anyio
import pytest
from harness import ADMIN, MEMBER, OTHER, STRANGER, USER
from in_process import OTHER_GROUP, Commands

from dsh_lark.demo.model import Step
from dsh_lark.demo.platform.server import Fault


def store_admin(home):
    """Unlike one from the settings, a stored admin can be removed."""
    home.mkdir()
    (home / "config.json").write_text(json.dumps({"profiles": {"default": {"access": {"admins": [ADMIN]}}}}))


async def test_a_list_of_people_shows_ids_if_the_platform_refuses_their_names(bot):
    room = bot.direct()
    assert f"'user_id': '{ADMIN}'" in str((await room.command("/invite list")).card)
    bot.platform.faults.append(Fault("POST /im/v1/messages", 230099, containing="show_name"))
    plain = await room.command("/invite list")
    assert ADMIN in plain.text and "user_id" not in str(plain.card)


async def test_invitations_take_effect_at_once_and_persist(own_bot):
    bot = own_bot
    store_admin(bot.home)
    await bot.start(admins=None)
    group = bot.group(allowed=False)
    assert "only people you trust" in (await group.command("/invite user @_user_2", mentions=[STRANGER])).text
    assert "Role: allowed user" in (await bot.direct(STRANGER).command("/whoami")).text
    await group.command("/invite group")
    assert "Role: member" in (await group.command("/whoami", MEMBER)).text
    assert f"`{STRANGER}` Stranger" in (await bot.direct().command("/invite list")).text

    guest = bot.direct(STRANGER)
    await guest.command("/cron add @daily Carry on")
    await group.command("/cron add @daily Carry on", STRANGER)
    running = guest.say(bot.model.script(Step("Working", hold=anyio.Event())))
    await guest.sees("Working")
    await bot.direct().command(f"/invite remove {STRANGER}")
    assert "⏹ Stopped" in (await guest.ending(running)).text
    await bot.direct().command(f"/invite admin {OTHER}，{MEMBER.upper()}")
    await bot.stop()
    bot.sql("UPDATE schedules SET due_at = 1")
    await bot.start(admins=None)
    await guest.sees("its creator is no longer")
    await group.sees("its creator is no longer")
    assert "Role: admin" in (await bot.direct(MEMBER).command("/whoami")).text
    assert not any("Carry on" in request.text for request in bot.model.requests)


async def test_an_invited_admin_has_the_role_everywhere(commands):
    await commands.send("/invite admin @Stranger", scope=OTHER_GROUP, mentions=[STRANGER])
    assert "Role: admin" in await commands.send("/whoami", STRANGER)


async def test_a_removed_group_has_no_members(commands):
    await commands.send("/invite group", scope=OTHER_GROUP)
    assert "Role: member" in await commands.send("/whoami", MEMBER, OTHER_GROUP)
    await commands.send("/invite remove group", scope=OTHER_GROUP)
    assert "not allowed" in (await commands.press("/whoami", MEMBER, OTHER_GROUP)).text


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        (f"/invite remove {STRANGER} {ADMIN}", "last admin"),
        (f"/invite remove {USER}", "DSH_LARK_ALLOWED_USERS"),
        ("/invite remove ou_nobody", "not listed"),
        ("/invite admin @Somebody", "from the @ list"),
        ("/invite group", "in the group itself"),
    ],
)
async def test_a_refused_change_leaves_the_lists_alone(folder, line, refusal):
    store_admin(folder / "home")
    async with Commands.create(folder, admins="") as commands:
        await commands.send(f"/invite user {STRANGER}")
        before = dict(commands.daemon.access.lists)
        assert refusal in await commands.send(line)
        assert commands.daemon.access.lists == before
