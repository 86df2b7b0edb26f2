"""Nobody gets in by default, and each scope is its own conversation."""

import json

import anyio
from harness import ADMIN, MEMBER, OTHER, STRANGER, USER, bash, has_ended, needs_sandbox

from dsh_lark.demo.model import Step, call
from dsh_lark.run.guard import STOCK_TOOLS


async def test_a_stranger_gets_one_note_and_never_reaches_the_model(bot):
    direct, group, task = bot.direct(STRANGER), bot.group(allowed=False), bot.model.script("Leaked.")
    sent = [direct.say(task), direct.say(task), direct.say("/status"), group.say(task, STRANGER)]
    assert STRANGER in (await direct.sees("not allowed")).text
    await bot.until(lambda: all(message.id in bot.events.acknowledged for message in sent))
    await group.ask(bot.model.script("Fine."), USER)
    assert bot.model.asked(task) == []
    assert len(direct.posts) == len(group.posts) == 1


async def test_a_group_needs_a_mention_and_names_its_speakers(bot):
    group, ignored, task = bot.group(), bot.model.script("No."), bot.model.script("Yes.")
    group.say(ignored, mention=False)
    await group.ask(f"{task} with @_user_2 please", MEMBER, mentions=[OTHER])
    prompt = (await bot.asked(task)).text
    assert f"[From Member ({MEMBER})]\n\n{task} with @Other please" in prompt
    assert ignored not in prompt


async def test_threads_and_topics_have_their_own_sessions_and_keep_their_replies(bot):
    group, topics = bot.group(), bot.group(mode="topic")
    tasks = [bot.model.script("Fine.") for _ in range(5)]
    root = await group.ask(tasks[0])
    in_thread = await group.ask(tasks[1], parent=root, in_thread=True)
    opener = topics.say(tasks[2], deliver=False)
    bot.events.deliver(opener, omit=["thread_id"])
    first_topic = await topics.ending(opener)
    second_topic = await topics.ask(tasks[3])
    await topics.ask(tasks[4], parent=opener)
    sessions = [(await bot.asked(task)).session for task in tasks]
    assert in_thread.thread_id == root.thread_id != ""
    assert opener.thread_id == first_topic.thread_id != second_topic.thread_id
    assert len(set(sessions)) == 4
    assert sessions[2] == sessions[4]


async def test_a_quote_reply_is_not_a_thread(bot):
    room, first, second = bot.direct(), bot.model.script("Fine."), bot.model.script("Fine.")
    await room.ask(second, parent=await room.ask(first))
    assert (await bot.asked(first)).session == (await bot.asked(second)).session


async def test_only_the_asker_or_an_admin_stops_a_run(bot):
    group = bot.group()
    group.say(bot.model.script(Step("Working", hold=anyio.Event())), USER)
    card = await group.sees("Working")
    for bystander in (OTHER, MEMBER):
        assert "Only the person who started it" in await group.click(card, "Stop", bystander)
        assert "Only the person who started it" in (await group.command("/stop", bystander)).text
    assert "Only the person who started it" in (await group.command("/new", OTHER)).text
    assert not has_ended(card)
    assert await group.click(card, "Stop", ADMIN) == "Stopped."
    await bot.until(lambda: "⏹ Stopped" in card.text)


async def test_a_strangers_click_and_a_forwarded_card_do_nothing(bot):
    group, elsewhere = bot.group(allowed=False), bot.direct()
    group.say(bot.model.script(Step("Working", hold=anyio.Event())))
    card = await group.sees("Working")
    assert "not allowed" in await group.click(card, "Stop", STRANGER)
    copy = elsewhere.say(card.card, kind="interactive", deliver=False)
    assert "forwarded card" in await elsewhere.click(copy, "Stop")
    assert not has_ended(card)
    await group.command("/stop")


@needs_sandbox
async def test_a_members_shell_and_outside_reads_need_an_admin(bot, folder):
    group, inside, outside = bot.group(), bot.folder() / "inside.txt", folder / "outside.txt"
    await group.command("/worktree share")
    inside.write_text("inside words")
    outside.write_text("outside words")
    (link := inside.with_name("link.txt")).symlink_to(outside)
    task = bot.model.script(
        call("read", file_path=str(inside)), call("read", file_path=str(link)), bash("echo $((6*7))"), "Over."
    )
    message = group.say(task, MEMBER)
    read = await group.sees("Approval needed: read")
    for person in (MEMBER, USER):
        assert "An admin has to decide" in await group.click(read, "Allow once", person)
    await group.click(read, "Reject", ADMIN)
    await group.click(await group.sees("echo $((6*7))"), "Allow once", ADMIN)
    await group.ending(message)
    first, second, third = bot.model.asked(task)[-1].tool_results
    assert "inside words" in first
    assert "did not allow" in second
    assert "42" in third


async def test_a_members_subagent_is_gated_too(bot, folder):
    group, marker = bot.group(), bot.folder() / "made-by-child"
    child = bot.model.script(bash(f"touch {marker}"), "Child is done.")
    group.say(bot.model.script(call("subagent", description="Help", prompt=child), "Delegated."), MEMBER)
    await group.click(await group.sees(f"touch {marker}"), "Reject", ADMIN)
    assert "did not allow" in (await bot.asked(child, 2)).tool_results[-1]
    assert not marker.exists()


async def test_the_file_tools_ask_before_they_open_our_own_files(bot):
    room = bot.direct()
    for path in (bot.state / "state.db", f"/proc/{bot.process.pid}/environ"):
        message = room.say(task := bot.model.script(call("read", file_path=str(path)), "Over."))
        await room.click(await room.sees("hidden from the agent", message), "Reject")
        await room.ending(message)
        assert "did not allow" in bot.model.asked(task)[-1].tool_results[-1]


async def test_the_owner_claims_an_adminless_bot_with_the_printed_code(own_bot):
    bot = await own_bot.start(admins=None, allowed_users=None, access_default_deny="false")
    owner, rival = bot.direct(USER), bot.direct(STRANGER)
    assert "claim code" in (await owner.command("hello")).text
    code = bot.logged("no_admin")[0]["next_step"].split()[-1]
    assert "now the admin" in (await owner.command(f" {code.upper()} ")).text
    assert "not allowed" in (await rival.command(code)).text
    assert json.loads((bot.home / "config.json").read_text())["profiles"]["default"]["access"]["admins"] == [USER]

    # The catch-up after a restart finds the code and the refused greeting, now from an admin.
    await owner.command("/timeout")
    await bot.stop()
    await bot.start()
    await bot.until(lambda: any(call.route == "GET /im/v1/messages" for call in bot.platform.calls))
    await owner.ask(task := bot.model.script("Fine."))
    assert [request.marker for request in bot.model.requests] == [task]
    assert code not in bot.model.requests[0].text.lower()


async def test_the_agent_fetches_no_private_address_and_has_no_tool_that_needs_a_screen(bot):
    task = bot.model.script(call("web_fetch", url=f"{bot.platform.url}/open-apis/im/v1/chats/fetched"), "Over.")
    calls = len(bot.platform.calls)
    await bot.direct().ask(task)
    request = bot.model.asked(task)[-1]
    assert "non-public" in request.tool_results[-1]
    assert ["fetched"] not in [call.ids for call in bot.platform.calls[calls:]]
    assert {tool["name"] for tool in request.body["tools"] if not tool["name"].startswith("lark_")} == STOCK_TOOLS


async def test_a_members_background_work_never_wakes_on_an_admins_rights(bot):
    group, go_on, marker = bot.group(), anyio.Event(), bot.folder() / "made"
    child = bot.model.script(Step("Child", hold=go_on))
    await group.ask(bot.model.script(call("subagent", description="Help", prompt=child), "Delegated."), MEMBER)
    assert "their lower rights" in (await group.ask(bot.model.script("Hello.", bash(f"touch {marker}")), ADMIN)).text
    go_on.set()
    card = await group.sees(lambda post: "Reject" in post.buttons)
    assert "An admin has to decide" in await group.click(card, "Allow once", USER)
    await group.click(card, "Reject", ADMIN)
    await group.sees(lambda post: has_ended(post) and "OK." in post.text)
    assert not marker.exists()
    assert "lower rights" not in (await group.ask(bot.model.script("Hello."), ADMIN)).text


async def test_a_member_can_neither_direct_nor_stop_an_admins_background_work(bot):
    group, child = bot.group(), bot.model.script(Step("Child", hold=anyio.Event()))
    await group.ask(bot.model.script(call("subagent", description="Help", prompt=child), "Delegated."))
    message = group.say(bot.model.script(call("send_message", agent_id="any", message="Do it"), "Over."), MEMBER)
    await group.click(await group.sees("direct background work"), "Reject", ADMIN)
    await group.ending(message)
    assert "Only the person who started it" in (await group.command("/stop", MEMBER)).text
    assert "Stopped" in (await group.command("/stop", ADMIN)).text
