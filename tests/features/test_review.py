"""From a task to its diff and its undo."""

import os
import sqlite3
from contextlib import closing

import anyio
from harness import bash, needs_sandbox
from work_helpers import (
    LINES,
    appears,
    commit,
    confirm,
    contents,
    press,
    put,
    repository,
    room_in,
    room_with_worktree,
    worktree_of,
    writes,
)

from dsh_lark.demo.model import Step
from dsh_lark.git.checkpoints import Checkpoints


def hanging():
    return Step("Thinking on.", hold=anyio.Event())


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


@needs_sandbox
async def test_a_turn_that_a_crash_ended_can_be_undone(own_bot):
    bot = await own_bot.start()
    room = bot.direct()
    await room.ask(earlier := bot.model.script("Hello."))
    message = room.say(crashed := bot.model.script(bash("echo 1 > half; sleep 60"), "Done."))
    await appears(bot.workspace / "half")
    await bot.kill()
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


@needs_sandbox
async def test_a_shared_folder_and_one_too_large_are_named_on_the_card(bot, folder):
    one, two = await room_in(bot, folder), await room_in(bot, folder)
    message = one.say(bot.model.script(bash("touch one; until [ -e two ]; do sleep 0.05; done"), "Done."))
    await appears(folder / "one")
    assert "still running" in (await one.command("/undo")).text
    await two.ask(writes(bot, "two", "2"))
    assert "Another chat worked in this folder" in (await one.ending(message)).text
    with (folder / "huge").open("wb") as file:
        file.truncate(501 * 2**20)
    card = await two.ask(writes(bot, "three", "3"))
    assert "has no checkpoint" in card.text and "500 MB" in card.text and "Undo" not in card.buttons
    assert "had no checkpoint" in (await two.command("/undo")).text


async def test_a_folder_that_its_repository_ignores_still_has_undo(bot, folder):
    put(repository(folder, {".gitignore": "scratch/\n"}), {"scratch/play/old": "1"})
    room = await room_in(bot, folder / "scratch" / "play")
    assert "`new` +1 (new)" in (await room.ask(writes(bot, "new", "2"))).text


async def test_the_model_is_asked_before_the_checkpoint_is_begun(bot, folder):
    room, go_on = await room_in(bot, repository(folder)), anyio.Event()
    store = Checkpoints(bot.state / "checkpoints", folder).git.directory
    write = Step("Writing.", hold=go_on, tools=[("write", {"file_path": "new", "content": "1"})])
    message = room.say(task := bot.model.script(write, "Written."))
    await bot.asked(task)
    assert not store.exists()
    go_on.set()
    assert "`new` +1 (new)" in (await room.ending(message)).text and store.exists()
