"""The guardian and the daemon as real processes."""

import json
import signal
import sqlite3
from contextlib import closing

import anyio
import psutil
import pytest
from harness import STRANGER, USER, escalated, needs_sandbox
from machine import KEYRING, NOTHING_GIVEN

from dsh_lark.demo.model import Step
from dsh_lark.system.files import write_private
from dsh_lark.system.processes import OWNER_VARIABLE, reap

pytestmark = pytest.mark.anyio
RARELY = 60_000
"""A poll interval that leaves no room for a retry, and shows that an exit is noticed without a poll."""


def set_format(machine, version):
    """The daemon refuses to start on a database from a newer version."""
    machine.state.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(machine.state / "state.db")) as database:
        before = database.execute("PRAGMA user_version").fetchone()[0]
        database.execute(f"PRAGMA user_version = {version}")
    return before


async def taken_over(machine, **settings):
    set_format(machine, 999)
    guardian = await machine.guard(**{"guardian_poll_ms": RARELY, **settings})
    return guardian, await machine.admin.sees("guardian has taken over")


async def test_a_killed_daemon_is_relaunched_until_it_loops_and_nothing_answered_meanwhile_runs_later(machine):
    guardian, chat = await machine.guard(guardian_poll_ms=RARELY), machine.direct()
    daemon = await machine.serving()
    assert psutil.Process(guardian.pid).memory_info().rss < 70 * 2**20
    daemon.kill()
    daemon = await machine.serving(daemon)
    assert "Still here." in (await chat.ask(machine.model.script("Still here."))).text

    for _ in range(3):
        daemon.kill()
        daemon = await machine.serving(daemon)
    daemon.kill()
    report = await machine.admin.sees("keeps crashing")
    assert machine.mode == "takeover"

    stranger, task = machine.direct(STRANGER), machine.model.script("Too late.")
    ignored = stranger.say("/safemode")
    assert "was not run" in (await chat.command(task)).text
    assert "was not run" in (await machine.direct(USER).command("/safemode")).text
    assert await machine.admin.click(report, "Relaunch the bot", by=STRANGER) == ""
    await machine.until(lambda: ignored.id in machine.events.acknowledged)
    assert (stranger.posts, machine.mode) == ([], "takeover")

    missed = chat.say(machine.model.script("Caught up."), deliver=False)
    await machine.admin.click(report, "Relaunch the bot")
    await machine.admin.sees("The bot is back")
    assert "Caught up." in (await chat.ending(missed)).text
    assert machine.model.asked(task) == []
    await machine.eventually(lambda: machine.output.count('"guarding"') == 2, "the guardian to slim down")
    assert psutil.Process(guardian.pid).memory_info().rss < 70 * 2**20
    guardian.terminate()
    await guardian.wait()
    assert machine.daemon is None


async def test_a_suspended_daemon_is_replaced_but_not_after_the_whole_machine_slept(machine):
    guardian = await machine.guard(guardian_poll_ms=100, heartbeat_ms=100, guardian_engine_dead_ms=2000)
    daemon, watcher = await machine.serving(), psutil.Process(guardian.pid)
    watcher.suspend()
    daemon.suspend()
    await anyio.sleep(2.5)
    watcher.resume()
    await anyio.sleep(0.3)
    daemon.resume()
    await machine.answers()
    assert machine.daemon == daemon

    daemon.send_signal(signal.SIGSTOP)
    replacement = await machine.serving(daemon)
    assert not daemon.is_running()
    guardian.terminate()
    assert await guardian.wait() == 0
    assert not replacement.is_running()


async def test_a_takeover_explains_itself_once_and_keeps_retrying(machine):
    _, report = await taken_over(machine, guardian_poll_ms=100)
    assert "fails to start" in report.text
    assert "format 999" in report.text
    await machine.until(lambda: machine.events.connections >= 2, "the guardian to take over again")
    set_format(machine, 0)
    await machine.serving()
    assert machine.admin.posts == [report]


async def test_a_daemon_started_by_hand_gets_the_connection_even_from_safe_mode(machine):
    write_private(providers := machine.state / "providers.json", "{broken")
    await taken_over(machine)
    chat = machine.admin
    chat.say("/safemode")
    running = chat.say(task := machine.model.script(Step("Looking.", hold=anyio.Event())))
    assert str(providers) in (request := await machine.asked(task)).system + request.text
    providers.unlink()
    set_format(machine, 0)
    await machine.start()
    assert "Safe mode has ended" in (await chat.ending(running)).text
    await machine.answers()
    assert (machine.daemon.pid, machine.mode) == (machine.process.pid, "standby")

    machine.process.send_signal(signal.SIGINT)
    await machine.eventually(lambda: machine.mode == "stopped", "Ctrl+C to be respected")


@needs_sandbox
async def test_safe_mode_repairs_a_broken_dsh_beside_a_corrupt_database(machine):
    machine.state.mkdir(parents=True)
    (machine.state / "state.db").write_bytes(b"not a database" * 999)
    (machine.home / "dsh").mkdir()
    (patch := machine.home / "dsh" / "cordis.patch.yml").write_text("- id: [unclosed\n")
    await machine.guard()
    daemon, chat = await machine.serving(), machine.admin
    failed = await chat.ask("hello")
    assert "dsh cannot start" in failed.text
    assert "/safemode" in failed.text
    assert "for admins" in (await machine.direct(USER).command("/safemode")).text

    chat.say("／SafeMode")
    await chat.sees("Safe mode is starting")
    repair = chat.say(task := machine.model.script(escalated(f"mv {patch} {patch}.bad"), "Repaired."))
    approval = await chat.sees(lambda post: "Allow once" in post.buttons)
    assert (machine.mode, daemon.is_running()) == ("safe", False)
    assert str(machine.state / "logs") in (request := await machine.asked(task)).system + request.text
    assert "one task at a time" in (await chat.command("and this too")).text
    assert str(patch) in (await machine.direct().command("/safemode plugins")).text
    assert "was not run" in (await machine.direct(USER).command("let me in")).text
    assert "end of the log" not in (await machine.group().command("/safemode status")).text
    await chat.click(approval, "Allow once")
    assert "Repaired." in (await chat.ending(repair)).text

    other = machine.direct()
    slow = other.say(machine.model.script(Step("Thinking.", hold=anyio.Event())))
    await other.click(await other.sees("Thinking."), "Stop")
    assert "Stopped" in (await other.ending(slow)).text

    chat.say("/safemode exit")
    await chat.sees("The bot is back")
    await machine.answers()
    assert not [post for post in chat.posts if "cut short" in post.text]


async def test_with_no_guardian_the_daemon_becomes_one_and_safe_mode_borrows_its_provider(machine):
    acme = {"protocol": "anthropic-messages", "base_url": machine.model.url, "models": {"m1": {}}}
    write_private(machine.state / "providers.json", json.dumps({"providers": {"acme": acme}}))
    keys = {"DEEPSEEK_API_KEY": None, "LARK_ACME_API_KEY": machine.model.key}
    await machine.start(guardian_safe_timeout_ms=3000, dsh_command="/bin/false", **keys)
    chat = machine.admin
    chat.say("/safemode")
    await chat.sees("Safe mode is ready (sdk)")
    assert machine.presence.find("guardian").pid == machine.process.pid
    assert "Timed out" in (await chat.ask(task := machine.model.script(Step(hold=anyio.Event())))).text
    assert (await machine.asked(task)).body["model"] == "m1"


async def test_sigterm_during_the_hand_over_ends_the_daemon(machine):
    await machine.start()
    machine.admin.say("/safemode")
    await machine.until(lambda: not machine.events.sockets, "the daemon to let go")
    machine.process.terminate()
    await machine.eventually(lambda: machine.process.returncode is not None, "the process to end")


async def test_safe_mode_falls_back_to_headless_and_works_with_a_locked_keyring(machine, folder):
    await machine.succeeds("setup", "--no-guardian", **KEYRING)
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text("import sys; sys.modules['dsh_lark.agents.sdk.adapter'] = None")
    broken_sdk = {**KEYRING, "PYTHONPATH": f"{folder / 'site'}:{KEYRING['PYTHONPATH']}"}
    await machine.guard(**NOTHING_GIVEN, **broken_sdk, adapter="headless")
    daemon = await machine.serving()
    (folder / "keyring.locked").touch()
    daemon.kill()
    await machine.serving(daemon)
    await machine.answers()

    chat = machine.admin
    chat.say("/safemode")
    await chat.sees("Safe mode is starting")
    first = chat.say(machine.model.script("From safe mode."))
    await chat.sees("as soon as safe mode is up")
    await chat.sees("Safe mode is ready (headless)")
    assert "From safe mode." in (await chat.ending(first)).text


async def test_a_bot_started_from_an_agents_shell_does_not_die_with_that_agent(machine, folder):
    await machine.guard(**{OWNER_VARIABLE: f"{folder}#1"})
    await machine.serving()
    assert await reap(str(folder)) == 0
