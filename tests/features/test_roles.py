"""A persona, rules, a model and tools under one name."""

from harness import MEMBER, USER
from in_process import GROUP, Commands

from dsh_lark.core.chat import Scope
from dsh_lark.demo.model import call

AUDITOR = (
    "/role save Auditor “Code auditor” —persona “Trust {nothing}, it’s —all— suspect.” ––tools Read，subagent,raed"
    " --rules Cite lines."
)


async def test_a_mistyped_tool_gets_a_suggestion(commands):
    assert "Did you mean read?" in await commands.send(AUDITOR)


async def test_a_role_is_chosen_from_the_list(commands):
    await commands.send(AUDITOR)
    await commands.click(await commands.reply("/role list", USER), "Code auditor (auditor)", USER)
    assert "it’s —all— suspect." in await commands.send("/role show", USER)


async def test_an_admins_choice_of_role_binds_every_member(commands):
    await commands.send("/role save quiet Quiet")
    await commands.send("/isolation member", scope=GROUP)
    assert "everyone in this group" in await commands.send("/role set quiet", scope=GROUP)
    for person in (USER, MEMBER):
        assert "Quiet" in await commands.send("/status", person, GROUP)


async def test_a_role_with_tools_cannot_be_chosen_without_a_gate(folder):
    async with Commands.create(folder, adapter="headless") as commands:
        await commands.send("/role save reader Reader --tools read")
        assert "/role clear" in await commands.send("/role set reader")


async def test_a_role_with_tools_that_was_chosen_earlier_runs_nothing_without_a_gate(own_bot, folder):
    room = own_bot.direct()
    async with Commands.create(folder) as commands:
        await commands.send("/role save reader Reader --tools read")
        await commands.send("/role set reader", scope=Scope(room.chat.id))
    await own_bot.start(adapter="headless")
    assert "/role clear" in (await room.ask("hello")).text
    assert own_bot.model.requests == []


async def test_a_role_shapes_the_prompt_and_limits_the_tools_of_subagents_too(bot):
    room, marker = bot.direct(USER), bot.folder() / "written"
    await bot.direct().command(AUDITOR)
    await room.command("/role set auditor")
    write = call("write", file_path=str(marker), content="x")
    child = bot.model.script(write, "Child is done.")
    task = bot.model.script(write, call("subagent", description="Help", prompt=child), "Delegated.")
    room.say(task)
    first = await bot.asked(task)
    assert "Trust {nothing}, it’s —all— suspect.\n\nAlways follow these rules:\nCite lines." in first.system
    assert {tool["name"] for tool in first.body["tools"]} == {"read", "subagent"}
    assert "write" in (await bot.asked(child, 2)).tool_results[-1]
    assert not marker.exists()


async def test_a_removed_role_fails_turns_until_it_is_cleared(bot):
    admin, room = bot.direct(), bot.direct(USER)
    await admin.command("/role save brief Brief --tools read")
    await room.command("/role set brief")
    await admin.command("/role remove brief")
    assert "was removed" in (await room.ask("hello")).text
    await room.command("/role clear")
    await room.ask(task := bot.model.script("Free."))
    assert "write" in {tool["name"] for tool in (await bot.asked(task)).body["tools"]}
