"""`/cd` and `/ws`."""

import pytest
from harness import OTHER, USER
from in_process import GROUP
from work_helpers import (
    contents,
    room_in,
    writes,
)


async def test_a_thread_stays_in_its_workspace_when_its_chat_moves(bot):
    first, second = bot.folder(), bot.folder()
    room = await room_in(bot, first)
    root = await room.command("/cd")
    await room.ask(earlier := bot.model.script("Noted."), parent=root, in_thread=True)
    await room.command(f"/cd {second}")
    await room.ask(later := writes(bot, "new", "1"), parent=root, in_thread=True)
    assert contents(first) == {"new": b"1"} and earlier in (await bot.asked(later)).text


async def test_going_back_to_a_saved_workspace_resumes_its_session(bot):
    room = await room_in(bot, bot.folder(), USER)
    await room.ask(earlier := bot.model.script("Noted."))
    await room.command("/ws save alpha")
    card = await room.command("/ws")
    await room.command(f"/cd {bot.folder()}")
    await room.ask(elsewhere := bot.model.script("Elsewhere."))
    await room.click(card, "alpha")
    await bot.until(lambda: "its session resumes" in card.text)
    await room.ask(back := bot.model.script("Back."))
    assert earlier not in (await bot.asked(elsewhere)).text
    assert earlier in (await bot.asked(back)).text and elsewhere not in (await bot.asked(back)).text


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [
        ("{outside}", "only within"),
        ("{outside}/missing", "only within"),
        ("way out", "only within"),
        ("..", "only within"),
        ("missing", "no folder"),
        pytest.param("x" * 300, "no folder", id="too long"),
    ],
)
async def test_cd_keeps_a_user_within_the_roots(commands, folder, typed, refusal):
    (outside := folder / "outside").mkdir()
    (commands.workspace / "way out").symlink_to(outside)
    assert refusal in await commands.send(f"/cd {typed.format(outside=outside)}", USER)


async def test_cd_reads_a_path_from_a_chinese_keyboard(commands):
    (inside := commands.workspace / "app" / "项目 一").mkdir(parents=True)
    assert f"Now working in {inside}" in await commands.send("/cd “app／项目 一”", USER)


async def test_cd_refuses_a_folder_that_holds_the_bots_home(commands):
    refusal = await commands.send("/cd ~")
    assert str(commands.daemon.settings.home) in refusal and "Now" not in refusal


@pytest.fixture
async def saved(commands):
    """A user has saved `alpha`, and then another user `乙`."""
    for person, name in ((USER, "Ａlpha"), (OTHER, "乙")):
        (commands.workspace / person).mkdir()
        await commands.send(f"/cd {person}", person)
        await commands.send(f"/ws save {name}", person)
    return commands


async def test_a_name_stands_for_one_workspace(saved):
    assert "already stands for" in await saved.send("/ws save alpha", OTHER)


async def test_the_workspace_used_last_is_listed_first(saved):
    card = await saved.reply("/ws", USER)
    assert card.text.index("乙") < card.text.index("alpha")
    assert f"Now working in `{saved.workspace / OTHER}`" in (await saved.click(card, "乙", USER)).text
    await saved.click(card, "alpha", USER)
    listed = await saved.send("/ws list")
    assert listed.index("alpha") < listed.index("乙")


async def test_only_its_owner_or_an_admin_removes_a_name(saved):
    assert "Only the person" in await saved.send("/ws remove alpha", OTHER)
    for name in ("alpha", "乙"):
        assert "Forgot" in await saved.send(f"/ws remove {name}")


async def test_a_group_is_shown_no_saved_path_outside_the_roots(commands, folder):
    (outside := folder / "outside").mkdir()
    await commands.send(f"/cd {outside}")
    await commands.send("/ws save outside")
    assert "outside" in (await commands.reply("/ws")).buttons
    assert str(outside) not in await commands.send("/ws", scope=GROUP)
