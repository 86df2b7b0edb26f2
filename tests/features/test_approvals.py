"""Approvals, grants, permissions and plans."""

from dataclasses import replace

import pytest
from harness import ADMIN, MEMBER, OTHER, USER, bash, escalated, has_ended, needs_sandbox, waiting
from in_process import GROUP, OTHER_GROUP

from dsh_lark.demo.model import call


@needs_sandbox
async def test_an_approval_is_checked_settled_once_and_audited(bot, folder):
    group, command = bot.group(), f"echo ran >> {folder}/log"
    message = group.say(bot.model.script(escalated(command), "Over."), USER)
    card = await waiting(group, message)
    allow, reject = card.buttons["Allow once"], card.buttons["Reject"]
    assert command in card.text and 'full access. The agent says: "It needs wider access."' in card.text
    await group.sees(f'<at user_id="{USER}"></at> Approval needed')
    for bystander in (OTHER, MEMBER):
        assert "Only the person who asked" in await group.click(card, allow, bystander)
    elsewhere = bot.direct(USER)
    assert "forwarded" in await elsewhere.click(elsewhere.say(card.card, kind="interactive", deliver=False), allow)
    assert card.buttons and not (folder / "log").exists()
    await group.click(card, allow, USER)
    assert "already settled" in await group.click(card, allow, USER)
    assert "already settled" in await group.click(card, reject, ADMIN)
    await group.ending(message)
    assert (folder / "log").read_text() == "ran\n"
    assert "Allowed once" in card.text and USER in str(card.card) and not card.buttons
    audit = await group.command("/audit")
    assert audit.text.count("Allowed once") == 1 and f"'user_id': '{USER}'" in str(audit.card)


@needs_sandbox
async def test_a_grant_covers_one_command_for_one_person_until_revoked(bot, folder):
    group, command = bot.group(), f"echo ran >> {folder}/log"

    async def asks(person, text, answer="Reject"):
        message = group.say(bot.model.script(escalated(text), "Over."), person)
        post = await group.sees(lambda post: has_ended(post) or "Allow once" in post.buttons, message)
        if asked := "Allow once" in post.buttons:
            await group.click(post, answer, person)
        await group.ending(message)
        return asked

    assert await asks(USER, command, "Allow for 1 hour")
    assert not await asks(USER, command)
    assert await asks(USER, f"{command}; true")
    assert await asks(OTHER, command)
    grants = await group.command("/grants", USER)
    assert "no such grant" in await group.click(grants, "Revoke", OTHER)
    await group.click(grants, "Revoke", USER)
    assert await asks(USER, command)
    assert (folder / "log").read_text() == "ran\n" * 2


@needs_sandbox
async def test_read_only_shows_an_edits_diff_and_takes_a_typed_answer(bot):
    room, path = bot.direct(), bot.folder() / "a.txt"
    path.write_text("old line\n")
    await room.command("/permission READ-ONLY")
    edit = {"file_path": str(path), "old_string": "old line", "new_string": "new line"}
    wider = {"sandbox_permissions": "workspace-write", "justification": "To edit."}
    task = bot.model.script(
        call("read", file_path=str(path)), call("edit", **edit), call("edit", **edit, **wider), "Over."
    )
    message = room.say(task)
    card = await waiting(room, message)
    assert "-old line\n+new line" in card.text
    assert path.read_text() == "old line\n"
    await room.sees("see the card above")
    room.say("允许。")
    await room.ending(message)
    assert path.read_text() == "new line\n"
    await bot.until(lambda: "Allowed once" in card.text)


@needs_sandbox
async def test_full_access_needs_confirming_and_is_the_admins_alone(bot, folder):
    group = bot.group()
    card = await group.command("/permission full")
    await group.ask(bot.model.script(bash(f"touch {folder}/early"), "Over."))
    await group.click(card, "Confirm")
    await group.ask(bot.model.script(bash(f"touch {folder}/admin"), "Over."))
    await group.ask(bot.model.script(bash(f"touch {folder}/user"), "Over."), USER)
    await group.ask(bot.model.script(bash(f"touch {folder}/thread"), "Over."), parent=card, in_thread=True)
    assert [path.name for path in folder.iterdir()] == ["admin"]


async def test_ask_writes_the_answer_into_the_session(bot):
    room, answer = bot.direct(), bot.model.script("Noted.")
    message = room.say("/ask Which port?")
    await room.click(await waiting(room, message), "Submit", form={"text0": answer})
    await room.ending(message)
    assert "Which port?" in (await bot.asked(answer)).text


async def test_a_plan_is_shown_whole_and_takes_feedback_then_approval(bot):
    room = bot.direct()
    assert "Plan mode is on" in (await room.ask("/plan")).text
    long_plan = "# Plan\n\n" + "".join(
        f"{number}. Do the step called step{number}x, with care.\n" for number in range(1, 501)
    )
    task = bot.model.script(call("exit_plan_mode", plan=long_plan), call("exit_plan_mode", plan="# Shorter"), "Built.")
    message = room.say(task)
    first = await waiting(room, message)
    shown = "".join(post.text for post in room.posts)
    assert all(f"step{number}x" in shown for number in range(1, 501))
    await room.click(first, "Send feedback", form={"text0": "Fewer steps"})
    await room.click(await waiting(room, first), "Approve")
    assert "Built." in (await room.ending(message)).text
    before, after = bot.model.asked(task)[0], bot.model.asked(task)[-1]
    assert "You are in plan mode" in before.system + before.text
    assert "Fewer steps" in after.tool_results[0]
    assert "approved" in after.tool_results[1].lower()


async def test_plan_with_a_task_starts_it(bot):
    room = bot.direct()
    assert "Planning." in (await room.ask(f"/plan {bot.model.script('Planning.')}")).text
    assert "Plan mode is off" in (await room.ask("/plan OFF")).text


async def test_only_an_admin_asks_for_full_access_or_confirms_it(commands):
    assert "admin role" in await commands.send("/permission full", USER, GROUP)
    card = await commands.reply("/permission full", scope=GROUP)
    assert "admin role" in (await commands.click(card, "Confirm", USER)).text
    assert "Permission: workspace-write" in await commands.send("/permission", scope=GROUP)
    await commands.click(card, "Confirm")
    assert "Permission: full" in await commands.send("/permission", scope=GROUP)
    assert "Permission: workspace-write" in await commands.send("/permission", USER, GROUP)


@pytest.mark.parametrize("word", ["confirm", "ＹＥＳ"])
async def test_full_access_can_be_confirmed_by_typing(commands, word):
    assert "Permission: full" in await commands.send(f"/permission full {word}")


async def test_another_permission_ends_full_access(commands):
    await commands.send("/permission full confirm")
    await commands.send("/permission READ-ONLY")
    assert "Permission: read-only" in await commands.send("/permission")


async def test_a_restriction_says_how_far_it_reaches(commands):
    thread = replace(OTHER_GROUP, thread_id="omt_1")
    await commands.send("/isolation member", scope=GROUP)
    assert "you only" in await commands.send("/permission workspace-write", USER, GROUP)
    assert "everyone in this group" in await commands.send("/permission read-only", scope=GROUP)
    assert "this thread only" in await commands.send("/permission read-only", scope=thread)


async def test_an_admins_restriction_binds_every_member(commands):
    await commands.send("/isolation member", scope=GROUP)
    await commands.send("/permission workspace-write", USER, GROUP)
    await commands.send("/permission read-only", scope=GROUP)
    await commands.send("/permission full confirm", scope=GROUP)
    for person in (USER, MEMBER):
        assert "read-only" in await commands.send("/status", person, GROUP)
