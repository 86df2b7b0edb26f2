"""A persona, rules, a model and tools under one name."""

from harness import MEMBER, USER

from dsh_lark.demo.model import call


async def test_a_role_shapes_the_prompt_and_limits_the_tools_of_subagents_too(bot):
    admin, room, marker = bot.direct(), bot.direct(USER), bot.folder() / "written"
    line = (
        "/role save Auditor “Code auditor” —persona “Trust {nothing}, it’s —all— suspect.” ––tools Read，subagent,raed"
    )
    assert "Did you mean read?" in (await admin.command(f"{line} --rules Cite lines.")).text
    await room.click(await room.command("/role list"), "Code auditor (auditor)")
    assert "it’s —all— suspect." in (await room.command("/role show")).text
    write = call("write", file_path=str(marker), content="x")
    child = bot.model.script(write, "Child is done.")
    task = bot.model.script(write, call("subagent", description="Help", prompt=child), "Delegated.")
    room.say(task)
    first = await bot.asked(task)
    assert "Trust {nothing}, it’s —all— suspect.\n\nAlways follow these rules:\nCite lines." in first.system
    assert {tool["name"] for tool in first.body["tools"]} == {"read", "subagent"}
    assert "write" in (await bot.asked(child, 2)).tool_results[-1]
    assert not marker.exists()

    other = bot.direct(USER)
    await other.command("/role set auditor")
    await admin.command("/role remove auditor")
    assert "was removed" in (await other.ask("hello")).text
    await other.command("/role clear")
    await other.ask(task := bot.model.script("Free."))
    assert "write" in {tool["name"] for tool in (await bot.asked(task)).body["tools"]}


async def test_an_admins_restriction_binds_every_member_and_any_other_says_how_far_it_reaches(bot):
    group, admin = bot.group(), bot.direct()
    await admin.command("/role save quiet Quiet")
    await group.command("/isolation member")
    assert "you only" in (await group.command("/permission workspace-write", USER)).text
    assert "everyone in this group" in (await group.command("/permission read-only")).text
    assert "everyone in this group" in (await group.command("/role set quiet")).text
    await group.command("/permission full confirm")
    for person in (USER, MEMBER):
        status = (await group.command("/status", person)).text
        assert "read-only" in status and "Quiet" in status
    assert "this thread only" in (await bot.group(allowed=False, mode="topic").command("/permission read-only")).text
    await admin.command("/role remove quiet")


async def test_an_adapter_without_a_gate_refuses_a_role_with_tools(own_bot):
    room = (await own_bot.start()).direct()
    await room.command("/role save reader Reader --tools read")
    await room.command("/role set reader")
    await own_bot.stop()
    await own_bot.start(adapter="headless")
    assert "/role clear" in (await room.command("/role set reader")).text
    assert "/role clear" in (await room.ask("hello")).text
    assert own_bot.model.requests == []
