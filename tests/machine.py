"""A scratch machine for the guardian and the commands around it: its own HOME, and its own service manager."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import psutil
import pytest
from harness import ADMIN, PATIENCE, Bot, Room

from dsh_lark.demo.rig import PROGRAM
from dsh_lark.lifecycle.presence import Presence, end, read_note

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in service manager is systemd's")
_SEARCH_PATH = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
KEYRING = {"PYTHON_KEYRING_BACKEND": "file_keyring.FileKeyring", "PYTHONPATH": _SEARCH_PATH}
NOTHING_GIVEN = dict.fromkeys(("app_id", "app_secret", "admins", "allowed_users", "allowed_chats", "workspace"))
NOTHING_GIVEN["DEEPSEEK_API_KEY"] = None

# It starts a unit as systemd would: with little but HOME and what the unit says.
_MANAGER = f"""#!{sys.executable}
import os, pathlib, shlex, subprocess, sys
home, tool, words = pathlib.Path.home(), pathlib.Path(sys.argv[0]).name, sys.argv[1:]
with (home / "calls").open("a") as calls:
    print(tool, *words, file=calls)
if (home / f"{{tool}}.refuses").exists():
    sys.exit("Failed to connect to bus")
if "show-user" in words:
    print("Linger=yes")
if {{"enable", "start"}} & set(words):
    unit = (home / ".config/systemd/user" / words[-1]).read_text()
    values = dict(line.split("=", 1) for line in unit.splitlines() if "=" in line)
    program, *arguments = shlex.split(values["ExecStart"])
    env = dict([("HOME", str(home)), shlex.split(values["Environment"])[0].split("=", 1)])
    env["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")  # Where the stand-in keyring is.
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.Popen([program.lstrip(":"), *arguments], env=env, start_new_session=True, **quiet)
"""


class Machine(Bot):
    def __init__(self, rig, settings):
        super().__init__(rig, settings)
        self.presence = Presence(self.state)
        self.program = PROGRAM
        self._guardians = []
        self.events.retry_after = (0.5,) * 60
        (tools := rig.folder / "bin").mkdir()
        for name in ("systemctl", "loginctl", "launchctl"):
            (tools / name).write_text(_MANAGER)
            (tools / name).chmod(0o755)
        self.settings["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"
        (rig.folder / "output").touch()
        # dsh unpacks 80 MB there.
        (cache := rig.folder.parent / "cache").mkdir(exist_ok=True)
        (rig.folder / ".cache").symlink_to(cache)
        # Whatever variables a service loses, it stays on loopback.
        self.home.mkdir(0o700)
        (self.home / ".env").touch(0o600)
        (self.home / ".env").write_text(f"DSH_LARK_API_URL={self.platform.url}\nDEEPSEEK_BASE_URL={self.model.url}\n")

    @property
    def admin(self):
        """The direct chat that the guardian writes to."""
        return Room(self, self.world.direct_chat(ADMIN), ADMIN)

    @property
    def mode(self):
        return read_note(self.presence.mode_file).get("mode")

    @property
    def daemon(self):
        return self.presence.find("daemon")

    @property
    def calls(self):
        path = self.rig.folder / "calls"
        return path.read_text().splitlines() if path.exists() else []

    @property
    def config(self):
        return json.loads((self.home / "config.json").read_text())

    @property
    def output(self):
        return "\n".join([super().output, *self.presence.last_lines("daemon", 15)])

    async def guard(self, **settings):
        with (self.rig.folder / "output").open("ab") as output:
            guardian = await anyio.open_process(
                [*self.program, "guardian", "run"],
                env=self.environment(**settings),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._guardians.append(guardian)
        return guardian

    async def cli(self, *arguments, **settings):
        done = await anyio.run_process(
            [*self.program, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            env=self.environment(**settings),
            cwd=self.rig.folder,
            stderr=subprocess.STDOUT,
            check=False,
        )
        return done.returncode, done.stdout.decode()

    async def succeeds(self, *arguments, **settings):
        code, output = await self.cli(*arguments, **settings)
        assert code == 0, output
        return output

    async def eventually(self, condition, what):
        """For files and processes, which send no signal."""
        with anyio.move_on_after(PATIENCE):
            while not (result := condition()):  # noqa: ASYNC110
                await anyio.sleep(0.05)
            return result
        pytest.fail(f"Timed out waiting for {what}.\n{self.output[-4000:]}")

    async def serving(self, after=None):
        """A connected daemon, other than `after`."""

        def found():
            beat, daemon = read_note(self.home / "profiles/default/guardian/heartbeat.json"), self.daemon
            return daemon and daemon != after and beat.get("pid") == daemon.pid and beat["connected"] and daemon

        return await self.eventually(found, "a connected daemon")

    async def answers(self):
        assert "It works." in (await self.direct().ask(self.model.script("It works."))).text

    async def stop(self):
        for guardian in self._guardians:  # One that is starting itself afresh holds no lock to be found by.
            if guardian.returncode is None:
                with suppress(psutil.NoSuchProcess):
                    await anyio.to_thread.run_sync(end, psutil.Process(guardian.pid), 10)
        for state in self.home.glob("state/*"):
            for part in ("guardian", "daemon"):
                if process := Presence(state).find(part):
                    await anyio.to_thread.run_sync(end, process, 10)
        await super().stop()
