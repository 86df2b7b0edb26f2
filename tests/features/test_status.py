"""`/status`."""

import re

import anyio
from harness import USER
from work_helpers import git, repository

from dsh_lark.demo.model import Step


async def test_status_names_the_worktrees_branch_after_a_new_session(bot):
    room = bot.direct(USER)
    await room.command(f"/cd {repository(bot.folder())}")
    await room.ask(bot.model.script("Fine."))
    await room.command("/new")
    assert "**Branch** dsh" in (await room.command("/status")).text


async def test_status_shows_the_conversation_and_refreshes(bot):
    room, task = bot.direct(), bot.model.script("Fine.")
    card = await room.command("/status")
    assert "connected" in card.text
    await room.ask(task)
    await room.ask(task)
    room.say(bot.model.script(Step("Working", hold=anyio.Event())))
    await room.sees("Working")
    room.say("/queue later")
    await room.sees(lambda post: "Cancel" in post.buttons)
    await room.click(card, "Refresh")
    assert (await bot.asked(task)).session in card.text
    assert re.search(r"\*\*Context\*\* \d+ of [\d,]+ tokens", card.text)
    assert "is running, 1 waiting" in card.text
    await room.command("/stop")


async def test_status_shows_a_new_chats_surroundings(commands):
    git(commands.workspace, "init", "--quiet", "--initial-branch=trunk")
    shown = await commands.send("/status")
    for fact in (str(commands.workspace), "**Branch** trunk", "workspace-write", "**Context** none"):
        assert fact in shown
