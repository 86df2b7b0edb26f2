"""The database, the disk, the workspace and dsh let us down."""

import resource
import shutil
import sqlite3
import stat
from contextlib import closing

import anyio
import psutil
from harness import ADMIN

from dsh_lark.demo.model import Step


async def test_a_message_that_cannot_be_stored_is_not_acknowledged(own_bot):
    bot = await own_bot.start()
    bot.events.retry_after = [0.5] * 60
    running, go_on = bot.direct(), anyio.Event()
    in_flight = running.say(bot.model.script(Step("Start", hold=go_on, then=" and end.")))
    await running.sees("Start")

    # No file may grow, as on a full disk.
    daemon, unlimited = psutil.Process(bot.process.pid), resource.RLIM_INFINITY
    daemon.rlimit(resource.RLIMIT_FSIZE, (1, unlimited))
    go_on.set()
    assert "Start and end." in (await running.ending(in_flight)).text
    room, task = bot.direct(), bot.model.script("Stored at last.")
    message = room.say(task)
    assert "full disk" in (await room.sees("cannot use its database")).text
    assert message.id not in bot.events.acknowledged and bot.model.asked(task) == []
    daemon.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
    await room.ending(message)

    room, other = bot.direct(), bot.model.script("Unlocked.")
    with closing(sqlite3.connect(bot.state / "state.db", timeout=30)) as rival:
        rival.execute("BEGIN IMMEDIATE")
        message = room.say(other)
        await room.sees("database is locked")
    await room.ending(message)
    assert len(bot.model.asked(task)) == len(bot.model.asked(other)) == 1

    await bot.stop()
    await bot.start()
    await running.command("/timeout")
    assert "Start and end." in running.posts[0].text


async def test_a_corrupt_database_is_set_aside_and_a_newer_one_left_alone(own_bot):
    own_bot.state.mkdir(parents=True)
    (path := own_bot.state / "state.db").write_bytes(garbage := b"not a database" * 400)
    bot = await own_bot.start()
    await bot.direct().ask(bot.model.script("Fine."))
    (aside,) = bot.state.glob("state.db.corrupt-*")
    await bot.until(
        lambda: any(
            str(aside) in post.text for chat in bot.world.chats.values() if ADMIN in chat.members for post in chat.posts
        )
    )
    assert aside.read_bytes() == garbage
    await bot.stop()

    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    code, output = await bot.cli("run")
    assert code == 1 and "A newer dsh-lark wrote" in output
    assert path.read_bytes() == before


async def test_a_vanished_workspace_a_missing_key_and_private_files(own_bot):
    bot = await own_bot.start(DEEPSEEK_API_KEY=None)
    room = bot.direct()
    assert "No model key is configured" in (await room.ask("hello")).text
    shutil.rmtree(bot.workspace)
    assert f"{bot.workspace}` does not exist" in (await room.ask("hello")).text
    for path in (bot.home, bot.state / "state.db", bot.state / "state.db-wal", bot.state / "logs" / "daemon.jsonl"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


async def test_a_dsh_that_cannot_boot_is_explained_and_retried(own_bot):
    (patch := own_bot.home / "dsh" / "cordis.patch.yml").parent.mkdir(parents=True)
    patch.write_text("{ not: yaml")
    bot = await own_bot.start()
    room = bot.direct()
    card = await room.ask(task := bot.model.script("Mended."))
    assert "dsh cannot start" in card.text and "failed to parse" in card.text and "/safemode" in card.text
    patch.unlink()
    await room.click(card, "Retry")
    await bot.asked(task)
