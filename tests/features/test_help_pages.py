"""`/help` and the slash panel."""

import re

import anyio
from in_process import COMMANDS


async def test_the_slash_panel_follows_the_table_and_calls_are_counted_across_restarts(own_bot):
    bot, panel = own_bot, own_bot.world.slash_commands
    words = {item.name.split()[0] for item in COMMANDS if not item.hidden} - {"session"}

    async def logged(event):
        with anyio.fail_after(45):
            while not bot.logged(event):
                await bot.world.changed.until(lambda: bot.logged(event), 0.1)

    bot.world.missing_scopes.add("application:app_slash_command:read")
    await bot.start(slash_panel=True)
    await logged("slash_panel_not_synced")
    assert "Role: admin" in (await bot.direct().command("/whoami")).text
    await bot.stop()

    bot.world.missing_scopes.clear()
    panel |= {name: {"command": name, "command_id": name} for name in ("theirs", "retired", "status")}
    bot.sql("INSERT INTO facts VALUES (?, ?)", f"slash_panel:{bot.platform.app_id}", '{"retired": []}')
    await bot.start(slash_panel=True)
    await logged("slash_panel_synced")
    assert {item["command"] for item in panel.values()} == {*words, "theirs"}
    assert all(re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", word) for word in words)
    assert panel["status"]["description"]["i18n"]["zh_cn"] == "这个聊天的状态"
    await bot.stop()

    before = len(bot.platform.calls)
    await bot.start(slash_panel=True, monthly_quota=before * 4 // 3 + 10)
    await bot.direct().ask("hello")
    usage = await bot.direct().command("/usage")
    assert "less often" in usage.text
    counted = int(re.search(r"this month: (\d+)", usage.text)[1])
    # One that is in flight at a shutdown goes uncounted.
    assert 0 < sum(not made.code for made in bot.platform.calls) - counted <= 6
    assert [made.route for made in bot.platform.calls[before:] if "slash" in made.route] == []
