"""The agent's own commands."""

import anyio
from harness import USER

from dsh_lark.demo.model import Step


async def test_compact_and_goal_reach_dsh(bot):
    room, objective = bot.direct(USER), bot.model.script(Step("Pursuing", hold=anyio.Event()))
    assert "No compactable history" in (await room.ask("/compact")).text
    room.say(f"/goal {objective}")
    await room.sees("Pursuing")
    await room.command("/goal pause")
    shown = await room.ask("/goal")
    assert "Status: paused" in shown.text and objective in shown.text
    assert "cleared" in (await room.ask("/goal clear")).text
