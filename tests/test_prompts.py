"""Approvals, questions and plans, through the real dsh."""

import shutil

from harness import ADMIN, MEMBER, OTHER, USER, bash, escalated, has_ended, needs_sandbox

from dsh_lark.demo.model import call


def question(text, *labels, **more):
    return {
        "id": text,
        "question": text,
        **({"options": [{"label": label} for label in labels]} if labels else {}),
        **more,
    }


async def waiting(room, message):
    return await room.sees(lambda post: {"Allow once", "Submit", "Approve"} & post.buttons.keys(), message)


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
    assert "admin role" in (await group.command("/permission full", USER)).text
    card = await group.command("/permission full")
    assert "admin role" in await group.click(card, "Confirm", USER)
    await group.ask(bot.model.script(bash(f"touch {folder}/early"), "Over."))
    await group.click(card, "Confirm")
    await group.ask(bot.model.script(bash(f"touch {folder}/admin"), "Over."))
    await group.ask(bot.model.script(bash(f"touch {folder}/user"), "Over."), USER)
    await group.ask(bot.model.script(bash(f"touch {folder}/thread"), "Over."), parent=card, in_thread=True)
    assert [path.name for path in folder.iterdir()] == ["admin"]


@needs_sandbox
async def test_stop_while_a_prompt_is_open_expires_it(bot, folder):
    room = bot.direct()
    message = room.say(bot.model.script(escalated(f"touch {folder}/made")))
    card = await waiting(room, message)
    allow = card.buttons["Allow once"]
    room.say("/stop")
    assert "⏹ Stopped" in (await room.ending(message)).text
    await bot.until(lambda: "Expired" in card.text)
    assert "expired" in await room.click(card, allow)
    await room.ask(bot.model.script("Fine."))
    assert not (folder / "made").exists()


@needs_sandbox
async def test_a_yes_sent_before_the_card_approves_nothing(bot, folder):
    room = bot.direct()
    message = room.say(bot.model.script(escalated(f"touch {folder}/made")))
    card = await waiting(room, message)
    await room.sees("see the card above")
    await room.command("yes", age=60)
    assert "Allow once" in card.buttons and not (folder / "made").exists()
    room.say("/stop")
    await room.ending(message)


async def test_without_a_sandbox_each_command_asks(own_bot, folder):
    (programs := folder / "bin").mkdir()
    for name in ("bash", "touch"):
        (programs / name).symlink_to(shutil.which(name))
    bot = await own_bot.start(PATH=programs)
    room, inside, outside = bot.direct(), bot.workspace / "inside", folder / "outside"
    steps = [
        bash("touch one"),
        bash("touch two"),
        *(call("write", file_path=str(path), content="x") for path in (inside, outside)),
    ]
    message = room.say(bot.model.script(*steps, "Over."))
    for shown, answer in (("touch one", "Allow once"), ("touch two", "Reject"), (str(outside), "Reject")):
        await room.click(await room.sees(lambda post: shown in post.text and "Reject" in post.buttons), answer)  # noqa: B023
    await room.ending(message)
    assert sorted(path.name for path in bot.workspace.iterdir()) == ["inside", "one"]
    assert not outside.exists()


async def test_questions_by_button_form_and_typing(bot):
    room = bot.direct()
    several = [question("Which?", "Red", "Green", "Blue", multi_select=True), question("Name?")]
    rounds = ([question("Pick", "Tea", "Coffee")], several, several)
    task = bot.model.script(*(call("ask_user_question", questions=asked) for asked in rounds), "Over.")
    message = room.say(task)
    single = await waiting(room, message)
    await room.click(single, "Coffee")
    form = await waiting(room, single)
    assert "Answer every question" in await room.click(form, "Submit", form={"choice0": ["1"], "text1": ""})
    await room.click(form, "Submit", form={"choice0": ["1", "3"], "text0": "", "text1": "Ada"})
    typed = await waiting(room, form)
    await room.sees("see the card above", typed)
    room.say("２，３\n小明")
    await room.ending(message)
    first, second, third = (result.replace(" ", "") for result in bot.model.asked(task)[-1].tool_results)
    assert '["Coffee"]' in first
    assert '["Red","Blue"]' in second and "Ada" in second
    assert '["Green","Blue"]' in third and "小明" in third
    assert "Answered: Coffee" in single.text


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


async def test_a_prompt_and_its_alert_stay_in_their_topic(bot):
    topics = bot.group(mode="topic")
    message = topics.say(
        bot.model.script(call("lark_ask_user", question="Which?", kind="single", options=["A", "B"]), "Over.")
    )
    await topics.click(await waiting(topics, message), "B")
    await topics.ending(message)
    assert {post.thread_id for post in topics.posts} == {message.thread_id}


async def test_a_typed_yes_goes_to_the_card_that_it_quotes_and_never_to_a_guess(bot):
    group, marker = bot.group(), bot.folder() / "made"
    child = bot.model.script(bash(f"touch {marker}"), "Child is done.")
    await group.ask(bot.model.script(call("subagent", description="Help", prompt=child), "Delegated."), MEMBER)
    approval = await group.sees(lambda post: "Reject" in post.buttons)
    asked = await waiting(
        group, group.say(bot.model.script(call("lark_ask_user", question="Go?", kind="text"), "Over."))
    )
    await group.sees("card above", asked)
    assert "More than one card" in (await group.command("yes")).text
    group.say("yes", parent=asked)
    await bot.until(lambda: "Answered: yes" in asked.text)
    assert "Reject" in approval.buttons and not marker.exists()
    await group.click(approval, "Reject")
