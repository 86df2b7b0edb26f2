"""Roles, access, archives, schedules, status and the slash panel."""

import json
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import anyio
import pytest
from harness import ADMIN, MEMBER, OTHER, STRANGER, USER, has_ended
from in_process import COMMANDS
from work_helpers import repository

from dsh_lark.core.chat import Address, Message, Scope
from dsh_lark.core.text import UserError
from dsh_lark.demo.model import Step, call
from dsh_lark.demo.platform.server import Fault
from dsh_lark.demo.platform.validation import walk
from dsh_lark.features.archives.folder import ArchiveFolder
from dsh_lark.features.schedules import timetable
from dsh_lark.features.schedules.timetable import read_timetable
from dsh_lark.features.usage.meter import quota_slowdown
from dsh_lark.store.jobs import Job

TOKEN = "ghp_0123456789abcdefghij"


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def sql(bot, statement, *values):
    with closing(sqlite3.connect(bot.state / "state.db")) as database, database:
        return database.execute(statement, values).fetchall()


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


@pytest.mark.parametrize("line", ["/invite list", "/providers", "/key set"])
async def test_private_matters_stay_out_of_groups(bot, line):
    assert "in a direct chat" in (await bot.group(allowed=False).command(line)).text


async def test_status_names_the_worktrees_branch_after_a_new_session(bot):
    room = bot.direct(USER)
    await room.command(f"/cd {repository(bot.folder())}")
    await room.ask(bot.model.script("Fine."))
    await room.command("/new")
    assert "**Branch** dsh" in (await room.command("/status")).text


async def test_an_adapter_without_a_gate_refuses_a_role_with_tools(own_bot):
    room = (await own_bot.start()).direct()
    await room.command("/role save reader Reader --tools read")
    await room.command("/role set reader")
    await own_bot.stop()
    await own_bot.start(adapter="headless")
    assert "/role clear" in (await room.command("/role set reader")).text
    assert "/role clear" in (await room.ask("hello")).text
    assert own_bot.model.requests == []


async def test_a_list_of_people_shows_ids_if_the_platform_refuses_their_names(bot):
    room = bot.direct()
    assert f"'user_id': '{ADMIN}'" in str((await room.command("/invite list")).card)
    bot.platform.faults.append(Fault("POST /im/v1/messages", 230099, containing="show_name"))
    plain = await room.command("/invite list")
    assert ADMIN in plain.text and "user_id" not in str(plain.card)


async def test_invitations_take_effect_at_once_and_persist(own_bot):
    bot = own_bot
    bot.home.mkdir()
    (bot.home / "config.json").write_text(json.dumps({"profiles": {"default": {"access": {"admins": [ADMIN]}}}}))
    await bot.start(admins=None)
    group = bot.group(allowed=False)
    assert "only people you trust" in (await group.command("/invite user @_user_2", mentions=[STRANGER])).text
    assert "Role: allowed user" in (await bot.direct(STRANGER).command("/whoami")).text
    await group.command("/invite group")
    assert "Role: member" in (await group.command("/whoami", MEMBER)).text
    assert f"`{STRANGER}` Stranger" in (await bot.direct().command("/invite list")).text
    refusals = {
        f"/invite remove {STRANGER} {ADMIN}": "last admin",
        f"/invite remove {USER}": "DSH_LARK_ALLOWED_USERS",
        "/invite remove ou_nobody": "not listed",
        "/invite admin @Somebody": "from the @ list",
        "/invite group": "in the group itself",
    }
    for line, refusal in refusals.items():
        assert refusal in (await bot.direct().command(line)).text

    guest = bot.direct(STRANGER)
    await guest.command("/cron add @daily Carry on")
    await group.command("/cron add @daily Carry on", STRANGER)
    running = guest.say(bot.model.script(Step("Working", hold=anyio.Event())))
    await guest.sees("Working")
    await bot.direct().command(f"/invite remove {STRANGER}")
    assert "⏹ Stopped" in (await guest.ending(running)).text
    await bot.direct().command(f"/invite admin {OTHER}，{MEMBER.upper()}")
    await bot.stop()
    sql(bot, "UPDATE schedules SET due_at = 1")
    await bot.start(admins=None)
    await guest.sees("its creator is no longer")
    await group.sees("its creator is no longer")
    assert "Role: admin" in (await bot.direct(MEMBER).command("/whoami")).text
    assert not any("Carry on" in request.text for request in bot.model.requests)


async def test_overflow_is_archived_then_trimmed_and_still_counts(bot):
    room, tasks = bot.direct(USER), [bot.model.script(f"Answer {number}.") for number in range(3)]
    await room.command("/retention 4")
    first = room.say(f"{tasks[0]} 你好 {TOKEN}")
    await room.ending(first)
    for task in tasks[1:]:
        await room.ask(task)
    assert "(2 now)" in (await room.command("/retention")).text
    await room.click(await room.command("/archive list"), "Send it here")
    await bot.until(lambda: sum(post.kind == "file" for post in room.posts) == 2)
    markdown, lines = (bot.world.files[post.content["file_key"]][1].decode() for post in room.posts[-2:])
    said = [f"{tasks[0]} 你好 [redacted]", "Answer 0.", tasks[1], "Answer 1."]
    assert [json.loads(line)["text"] for line in lines.splitlines()] == said
    assert all(text in markdown for text in said)
    assert sql(bot, "SELECT * FROM jobs WHERE instr(message, ?) OR answer = 'Answer 1.'", tasks[0]) == []

    bot.events.deliver(first)
    await room.command("/archive Before the release")
    shelf = bot.state / "archives" / f"direct-{room.chat.id}"
    assert ["Before the release" in line for line in git(shelf, "log", "--oneline").splitlines()] == [True, False]
    assert git(shelf, "status", "--porcelain") == ""
    assert len(bot.model.asked(tasks[0])) == 1
    usage = await room.command("/usage 2")
    spent = sum(100 + 10 * len(bot.model.asked(task)[0].body["messages"]) for task in tasks)
    assert f"This chat, last 2 days: {spent} tokens in, 6 out" in usage.text
    chart = next(node for node, _ in walk(usage.card) if node["tag"] == "chart")
    assert sum(day["tokens"] for day in chart["chart_spec"]["data"]["values"]) == spent + 6


def test_a_pruned_archive_leaves_the_history_too(folder):
    shelf = ArchiveFolder(folder / "shelf")
    for text in ("ancient", "old", "newer", "newest"):
        made = shelf.add(text, [Job(text, Message(text, "oc_1", USER, text, 0), Address(Scope("oc_1")))])
        for file in made.files if text == "ancient" else ():
            file.rename(file.with_stem("20200101-000000"))
    assert shelf.tidy(most=0, days=0) == 0
    assert git(shelf.folder, "rev-list", "--count", "HEAD") == "4\n"
    assert (shelf.tidy(most=0, days=90), shelf.tidy(most=2, days=90)) == (1, 1)
    assert [archive.title() for archive in shelf.archives()] == ["newer", "newest"]
    kinds = git(shelf.folder, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()
    assert (kinds.count("commit"), kinds.count("blob")) == (2, 4)


async def test_a_missed_schedule_runs_once_in_its_thread_and_a_paused_one_not_at_all(own_bot):
    bot = await own_bot.start()
    group, (missed, paused, soon) = bot.group(mode="topic"), (bot.model.script("Done.") for _ in range(3))
    await bot.direct(USER).command("/cron zone new york")
    added = await group.command(f"/cron add 每天 9：30 {missed}", USER)
    assert "09:30 (America/New_York)" in added.text
    await group.command(f"/cron add “0 9 * * 1–5” {paused}", USER)
    await bot.direct().command(f"/cron add @weekly {soon}")
    listing = await group.command("/cron list", USER)
    assert "Only its creator" in await group.click(listing, "Pause", OTHER)
    await group.command("/cron pause 2", USER)
    moved, split = bot.direct(), bot.group()
    elsewhere, endless = bot.model.script("Done."), bot.model.script(Step("Working", hold=anyio.Event()))
    await moved.command(f"/cron add @weekly {elsewhere}")
    await moved.command(f"/cd {bot.folder()}")
    await split.command(f"/cron add @weekly {endless}", USER)
    await split.command("/isolation member")
    await bot.stop()
    sql(bot, "UPDATE schedules SET due_at = due_at - 5 * 86400 WHERE number < 3")
    sql(bot, "UPDATE schedules SET due_at = 1 WHERE number > 3")
    sql(bot, "UPDATE schedules SET due_at = ? WHERE number = 3", due := time.time() + 3)
    await bot.start()
    assert (await group.sees(has_ended)).thread_id == added.thread_id
    assert (await bot.asked(soon)).at - time.monotonic() + time.time() >= due
    assert (len(bot.model.asked(missed)), len(bot.model.asked(paused))) == (1, 0)
    await moved.sees("the workspace here has changed")
    assert bot.model.asked(elsewhere) == []
    running = await split.sees("Working")
    split.say("/stop", USER)
    await bot.until(lambda: "⏹ Stopped" in running.text)
    assert sql(bot, "SELECT due_at > ? FROM schedules WHERE number = 1", time.time()) == [(1,)]
    assert "next at" in (await group.command("/cron resume 2", USER)).text
    await group.command("/cron remove 1")
    assert missed not in (await group.command("/cron list")).text


@pytest.mark.parametrize(
    ("typed", "expression"),
    [
        ("*/15 9-17 * * MON-FRI go on", "*/15 9-17 * * mon-fri"),
        ("＊／５　＊　＊　＊　＊　go on", "*/5 * * * *"),
        ("`0 9 * * 1` go on", "0 9 * * 1"),
        ("Weekdays 09:05 go on", "5 9 * * 1-5"),
        ("每周日18:00go on", "0 18 * * 0"),
        ("@hourly go on", "0 * * * *"),
    ],
)
def test_a_timetable_is_read_as_people_type_it(typed, expression):
    assert read_timetable(typed) == (expression, "go on")


@pytest.mark.parametrize(
    "typed", ["soon", "daily 25:00 x", "daily 9:00 pm x", "0 0 30 2 * x", "0 0 9 * * * x", "1 2 3"]
)
def test_a_bad_timetable_is_refused(typed):
    with pytest.raises(UserError, match="five fields"):
        read_timetable(typed)


def test_a_daily_schedule_runs_once_on_the_night_the_clocks_go_back():
    zone = "Europe/Berlin"
    first = timetable.next_time("30 2 * * *", zone, datetime(2026, 10, 25, tzinfo=ZoneInfo(zone)).timestamp())
    assert timetable.next_time("30 2 * * *", zone, first) - first == 25 * 3600


async def test_status_shows_the_conversation_and_refreshes(own_bot):
    git(own_bot.workspace, "init", "--quiet", "--initial-branch=trunk")
    bot = await own_bot.start(worktrees=False)
    room, task = bot.direct(), bot.model.script("Fine.")
    card = await room.command("/status")
    for fact in (str(bot.workspace), "**Branch** trunk", "workspace-write", "**Context** none", "connected"):
        assert fact in card.text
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


async def test_compact_and_goal_reach_dsh(bot):
    room, objective = bot.direct(USER), bot.model.script(Step("Pursuing", hold=anyio.Event()))
    assert "No compactable history" in (await room.ask("/compact")).text
    room.say(f"/goal {objective}")
    await room.sees("Pursuing")
    await room.command("/goal pause")
    shown = await room.ask("/goal")
    assert "Status: paused" in shown.text and objective in shown.text
    assert "cleared" in (await room.ask("/goal clear")).text


def test_cards_slow_down_as_the_quota_nears_unless_it_proves_larger():
    assert [quota_slowdown(calls, 100) for calls in (49, 50, 75, 99, 101)] == [1, 3, 10, 30, 1]
    assert quota_slowdown(10**6, 0) == 1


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
    sql(bot, "INSERT INTO facts VALUES (?, ?)", f"slash_panel:{bot.platform.app_id}", '{"retired": []}')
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
