"""Background jobs and subagents as `/tasks` and `/status` list them."""

import time
from collections.abc import Sequence

from dsh_lark.bridge.chats import Chats
from dsh_lark.cards import kit
from dsh_lark.cards.texts import STOP
from dsh_lark.core.chat import Json
from dsh_lark.core.state import last_lines
from dsh_lark.core.text import Text, duration
from dsh_lark.extension.command import Call
from dsh_lark.run.work import Work

BACKGROUND = Text("**后台运行中（{count}）**", "**In the background ({count})**")
_LINE = Text("{name}  \n由任务 #{number} 启动，已运行 {time}", "{name}  \nStarted by task #{number}, {time} ago")
_LISTED = 5


async def work_section(call: Call, chats: Chats, works: Sequence[Work], stop_line: str) -> list[Json]:
    """Each has a button that runs `stop_line` with its code."""
    if not works:
        return []
    shows_data = not call.scope.is_group or (await call.scope_settings()).density == "detailed"
    shown, rest = kit.first(works, _LISTED)
    outputs = await chats.work_output(shown) if shows_data else {}
    elements = [kit.markdown(BACKGROUND(count=len(works)))]
    for work in shown:
        name, age = work.name(shows_data=shows_data), duration(max(0, time.time() - work.since))
        elements.append(kit.markdown(_LINE(name=name, number=work.run.view.run_id, time=age)))
        if output := last_lines(outputs.get(work, "")):
            elements.append(kit.code_block(output))
        elements.append(kit.button(STOP, f"{stop_line} {work.code}"))
    return [*elements, *map(kit.note, rest)]
