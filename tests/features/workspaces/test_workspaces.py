"""`/cd` and `/ws`."""

from harness import OTHER, USER
from work_helpers import (
    contents,
    room_in,
    writes,
)


async def test_cd_keeps_a_user_within_the_roots(bot, folder):
    inside = bot.folder()
    (inside / "项目 一").mkdir()
    (inside / "way out").symlink_to(folder)
    refusals = {
        str(folder): "only within",
        f"{folder}/missing": "only within",
        f"{inside.name}/way out": "only within",
        "..": "only within",
        "missing": "no folder",
        "x" * 300: "no folder",
        f"“{inside.name}／项目 一”": f"Now working in {inside}/项目 一",
    }
    for typed, reply in refusals.items():
        assert reply in (await bot.direct(USER).command(f"/cd {typed}")).text
    assert str(bot.home) in (refusal := await bot.direct().command("/cd ~")).text and "Now" not in refusal.text


async def test_going_back_to_a_saved_workspace_resumes_its_session(bot):
    first, second = bot.folder(), bot.folder()
    room, other = await room_in(bot, first, USER), await room_in(bot, second, OTHER)
    await room.ask(earlier := bot.model.script("Noted."))
    await room.command("/ws save Ａlpha")
    assert "already stands for" in (await other.command("/ws save alpha")).text
    await other.command("/ws save 乙")
    card = await room.command("/ws")
    assert card.text.index("乙") < card.text.index("alpha")
    await room.click(card, "乙")
    await room.ask(elsewhere := bot.model.script("Elsewhere."))
    assert "its session resumes" in await room.click(card, "alpha")
    await room.ask(back := bot.model.script("Back."))
    assert earlier not in (await bot.asked(elsewhere)).text
    assert earlier in (await bot.asked(back)).text and elsewhere not in (await bot.asked(back)).text
    listed = (await bot.direct().command("/ws list")).text
    assert listed.index("alpha") < listed.index("乙")
    assert "Only the person" in (await other.command("/ws remove alpha")).text
    for name in ("alpha", "乙"):
        assert "Forgot" in (await bot.direct().command(f"/ws remove {name}")).text


async def test_a_group_is_shown_no_saved_path_outside_the_roots(bot, folder):
    room = await room_in(bot, folder)
    await room.command("/ws save outside")
    in_private, in_group = (await room.command("/ws")).buttons, (await bot.group().command("/ws")).text
    await room.command("/ws remove outside")
    assert "outside" in in_private and str(folder) not in in_group


async def test_a_thread_stays_in_its_workspace_when_its_chat_moves(bot):
    first, second = bot.folder(), bot.folder()
    room = await room_in(bot, first)
    root = await room.command("/cd")
    await room.ask(earlier := bot.model.script("Noted."), parent=root, in_thread=True)
    await room.command(f"/cd {second}")
    await room.ask(later := writes(bot, "new", "1"), parent=root, in_thread=True)
    assert contents(first) == {"new": b"1"} and earlier in (await bot.asked(later)).text
