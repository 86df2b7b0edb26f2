"""From a task to its diff, undo, commit and merge, in the chat."""

import os
import re
import sqlite3
from contextlib import closing

import anyio
from harness import MEMBER, USER, bash, needs_sandbox
from work_helpers import (
    LINES,
    commit,
    confirm,
    contents,
    edits,
    git,
    press,
    put,
    repository,
    room_in,
    room_with_worktree,
    worktree_of,
    writes,
)

from dsh_lark.demo.model import Step


def hanging():
    return Step("Thinking on.", hold=anyio.Event())


async def test_a_task_goes_from_message_to_merge(bot, folder):
    repo = repository(folder / "My Project")
    put(repo, {"notes.txt": "mine", ".dsh-lark/AGENTS.md": "Always say pineapple."})
    room = await room_with_worktree(bot, repo)
    greeting = await room.ask(earlier := bot.model.script("Hello."))
    worktree = worktree_of(greeting, repo)
    assert "dsh-lark/my-project-" in greeting.text and "stayed behind" in greeting.text
    assert "pineapple" in (asked := await bot.asked(earlier)).text + asked.system and "/commit" in asked.text
    assert git(worktree, "status", "--porcelain") == ""

    card = await room.ask(first := edits(bot, "line 2\n", "wrong\n"))
    assert "`app.txt` +1 −1" in card.text and card.text.count("+1 −1") == 1
    assert "-line 2\n+wrong" in (await press(room, card, "Diff")).text
    question = await press(room, card, "Undo")
    assert "app.txt" in question.text and "wrong" in (worktree / "app.txt").read_text()
    assert "Files restored: 1" in await confirm(room, question)
    assert (worktree / "app.txt").read_text() == LINES and "Edited." in card.text
    assert "already undone" in await room.click(card, "Undo")

    card = await room.ask(second := edits(bot, "line 2\n", "right\n"))
    assert earlier in (await bot.asked(second)).text and first not in (await bot.asked(second)).text
    committed = await press(room, card, "Commit")
    await room.click(committed, "Merge")
    await bot.until(lambda: "Confirm" in committed.buttons)
    assert (repo / "app.txt").read_text() == LINES
    assert "Merged into `main`" in await confirm(room, committed)
    assert (repo / "app.txt").read_text() == LINES.replace("line 2\n", "right\n")
    assert git(repo, "show", "--name-only", "--format=%s").split() == [second, "app.txt"]
    assert git(repo, "status", "--porcelain").split() == ["??", ".dsh-lark/", "??", "notes.txt"]
    assert git(worktree, "status", "--porcelain") == ""


async def test_two_scopes_edit_one_file_without_meeting(bot, folder):
    repo = repository(folder)
    one, two, three = rooms = [await room_with_worktree(bot, repo) for _ in range(3)]
    changes = [("line 1\n", "one\n"), ("line 20\n", "two\n"), ("line 1\n", "three\n")]
    sent = [room.say(edits(bot, *change)) for room, change in zip(rooms, changes, strict=True)]
    for room, message, change in zip(rooms, sent, changes, strict=True):
        assert (worktree_of(await room.ending(message), repo) / "app.txt").read_text() == LINES.replace(*change)
        await room.command("/commit “改好了”")
    assert (repo / "app.txt").read_text() == LINES
    outdated = await two.command("/merge")
    await confirm(one, await one.command("/merge"))
    await two.click(outdated, "Confirm")
    await bot.until(lambda: "look again" in outdated.text)
    assert "Merged" in (await two.command(re.search("`(/merge .+?)`", outdated.text)[1].upper())).text
    refusal = await three.command("/merge")
    assert "conflict with `main` in `app.txt`" in refusal.text
    assert (repo / "app.txt").read_text() == LINES.replace(*changes[0]).replace(*changes[1])
    assert git(repo, "status", "--porcelain") == "" and "改好了" in git(repo, "log", "--format=%s").split()

    await three.click(refusal, "Sync")
    await bot.until(lambda: "with conflicts in `app.txt`" in refusal.text)
    assert "markers remain in app.txt" in (await three.command("/commit")).text
    await three.ask(edits(bot, "<<<<<<< this-chat\nthree\n=======\none\n>>>>>>> base-branch\n", "both\n"))
    await three.command("/commit")
    assert "Merged" in await confirm(three, await three.command("/merge"))
    assert (repo / "app.txt").read_text() == LINES.replace("line 1\n", "both\n").replace(*changes[1])


async def test_a_new_session_starts_from_the_base_and_undo_stops_at_it(bot, folder):
    room = await room_with_worktree(bot, repo := repository(folder))
    worktree = worktree_of(await room.ask(writes(bot, "old", "1")), repo)
    (worktree / "old").unlink()
    commit(repo, {"desk": "1"})
    await room.command("/new")
    assert "no turn to undo" in (await room.command("/undo")).text
    assert "up to date with `main`" in (await room.ask(fresh := bot.model.script("Hello."))).text
    assert contents(worktree) == contents(repo)
    question = await room.command("/undo")
    assert fresh in question.text and "Ignored files are not restored" in question.text


@needs_sandbox
async def test_undo_in_a_plain_folder_keeps_edits_made_by_hand(bot, folder):
    put(folder, {"app.txt": LINES, "clash.txt": "old\n", "gone.txt": "back\r\n", "旧.txt": "你好\n".encode("gbk")})
    room = await room_in(bot, folder)
    script = r"sed -i 's/^line 2$/agent/' app.txt; echo agent > clash.txt; rm gone.txt; echo 1 > new; echo 2 >> 旧.txt"
    card = await room.ask(bot.model.script(bash(script), "Done."))
    assert "5 files" in card.text and "`new` +1 (new)" in card.text and "Commit" not in card.buttons
    assert " 你好\n+2" in (await room.command("/diff 旧.txt")).text
    put(folder, {"app.txt": (folder / "app.txt").read_text() + "hand\n", "clash.txt": "hand\n", "mine": "hand"})
    assert "clashes with the undo: `clash.txt`" in await confirm(room, await room.command("/undo"))
    assert contents(folder) == {
        "app.txt": f"{LINES}hand\n".encode(),
        "clash.txt": b"hand\n",
        "gone.txt": b"back\r\n",
        "mine": b"hand",
        "旧.txt": "你好\n".encode("gbk"),
    }


async def test_undo_rewinds_to_a_turn_that_was_stopped(bot, folder):
    room = await room_in(bot, folder)
    message = room.say(stopped := writes(bot, "kept", "1", hanging()))
    await room.click(await room.sees("Thinking on."), "Stop")
    assert "`kept` +1 (new)" in (await room.ending(message)).text
    card = await room.ask(undone := writes(bot, "second", "2"))
    await room.ask(later := writes(bot, "third", "3"))
    question = await press(room, card, "Undo")
    assert "1 turn after it" in question.text
    await confirm(room, question)
    await room.ask(after := bot.model.script("Fine."))
    remembered = (await bot.asked(after)).text
    assert stopped in remembered and undone not in remembered and later not in remembered
    assert contents(folder) == {"kept": b"1"}


async def test_a_turn_that_a_crash_ended_can_be_undone(own_bot):
    bot = await own_bot.start()
    room = bot.direct()
    await room.ask(earlier := bot.model.script("Hello."))
    message = room.say(crashed := writes(bot, "half", "1", last := hanging()))
    await room.sees("Thinking on.")
    await bot.kill()
    last.hold.set()
    await bot.start()
    await room.ending(message)
    question = await room.command("/undo")
    assert "`half`" in question.text and "went down" in question.text
    await confirm(room, question)
    await room.ask(after := bot.model.script("Fine."))
    assert earlier in (await bot.asked(after)).text and crashed not in (await bot.asked(after)).text
    assert contents(bot.workspace) == {}


async def test_old_checkpoints_are_pruned_and_undo_works_without_a_gate(own_bot):
    bot = await own_bot.start(adapter="headless")
    old, recent = await room_in(bot, bot.folder()), await room_in(bot, kept := bot.folder())
    await old.ask(writes(bot, "old", "1"))
    (store,) = bot.state.glob("checkpoints/*")
    await recent.ask(writes(bot, "recent", "2"))
    await bot.stop()
    os.utime(store, (1, 1))
    with closing(sqlite3.connect(bot.state / "state.db")) as database, database:
        database.execute("UPDATE checkpoints SET at = 1 WHERE folder != ?", [str(kept)])
        database.execute("DELETE FROM facts WHERE name = 'checkpoints_pruned_at'")
    await bot.start(adapter="headless")
    assert "Files restored: 1" in await confirm(recent, await recent.command("/undo"))
    assert "no turn to undo" in (await old.command("/undo")).text
    assert contents(kept) == {} and not store.exists() and bot.logged("checkpoints_not_pruned") == []


async def test_a_shared_folder_and_one_too_large_are_named_on_the_card(bot, folder):
    one, two, go_on = await room_in(bot, folder), await room_in(bot, folder), anyio.Event()
    message = one.say(writes(bot, "one", "1", Step("Waiting.", hold=go_on)))
    await one.sees("Waiting.")
    await two.ask(writes(bot, "two", "2"))
    assert "still running" in (await one.command("/undo")).text
    go_on.set()
    assert "Another chat worked in this folder" in (await one.ending(message)).text
    with (folder / "huge").open("wb") as file:
        file.truncate(501 * 2**20)
    card = await two.ask(writes(bot, "three", "3"))
    assert "has no checkpoint" in card.text and "500 MB" in card.text and "Undo" not in card.buttons
    assert "had no checkpoint" in (await two.command("/undo")).text


async def test_a_large_diff_comes_as_a_patch_and_can_be_pushed_or_discarded(bot, folder):
    repo, remote = repository(folder / "repo"), folder / "remote.git"
    git(folder, "clone", "--bare", repo, remote)
    git(repo, "remote", "add", "origin", remote)
    room, secret = await room_with_worktree(bot, repo), "ghp_" + "a" * 30
    assert "no work in this repository yet" in (await room.command("/discard")).text
    worktree = worktree_of(await room.ask(writes(bot, "big.txt", LINES * 30 + secret)), repo)
    room.say("/diff")
    name, patch = await room.file()
    assert name == "changes.patch" and patch.count(b"\n+line 20") == 30 and secret.encode() not in patch
    committed = await room.command("/commit Add it")
    await room.click(committed, "Push")
    await bot.until(lambda: "Confirm" in committed.buttons)
    assert git(remote, "branch", "--list", "dsh-lark/*") == ""
    assert "Pushed" in await confirm(room, committed)
    assert git(remote, "log", "-1", "--format=%s", git(worktree, "branch", "--show-current")) == "Add it"
    put(worktree, {"draft": "unsaved"})
    commit(repo, {"newer": "1"})
    rescue = re.search("commit `(.+?)`", await confirm(room, await room.command("/discard")))[1]
    assert contents(worktree) == contents(repo) and git(worktree, "status", "--porcelain") == ""
    assert git(repo, "show", f"{rescue}:draft") == "unsaved"


async def test_a_member_may_look_but_not_ship(bot):
    group, repo = bot.group(), repository(bot.folder())
    await group.command(f"/cd {repo}", USER)
    card = await group.ask(writes(bot, "new.txt", "你好\n世界\n"), MEMBER)
    assert "+你好\n+世界" in (await group.command("/diff", MEMBER)).text
    for line in ("/turn undo 1", "/commit", "/commit-all x", "/merge", "/sync", "/push", "/discard", "/cd ."):
        value = {**card.buttons["Undo"]["behaviors"][0]["value"], "line": line}
        button = {**card.buttons["Undo"], "behaviors": [{"type": "callback", "value": value}]}
        assert "allowed user role" in await group.click(card, button, MEMBER)
