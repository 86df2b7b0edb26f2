"""`dsh-lark setup`, with and without a terminal."""

import base64
import gzip
import json
import os
import re
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

import anyio
import pytest
from harness import ADMIN, PATIENCE, Room
from machine import KEYRING, NOTHING_GIVEN, linux_only

pytestmark = pytest.mark.anyio


def stored_secrets(machine):
    return json.loads((machine.state / "secrets.json").read_text())


async def converse(machine, arguments, exchanges, **settings):
    """Runs the program on a real terminal, typing each answer once its question is shown."""
    ours, theirs = os.openpty()
    process = await anyio.open_process(
        [*machine.program, *arguments],
        env=machine.environment(**settings),
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    shown, read_up_to = b"", 0
    try:
        with anyio.fail_after(PATIENCE):
            for question, answer in exchanges:
                while question.encode() not in shown[read_up_to:]:
                    await anyio.wait_readable(ours)
                    shown += os.read(ours, 65536)
                read_up_to = len(shown)
                os.write(ours, f"{answer}\n".encode())
            assert await process.wait() == 0
    except TimeoutError:
        pytest.fail(f"The terminal shows:\n{shown.decode(errors='replace')}")
    finally:
        if process.returncode is None:
            process.kill()
        os.close(ours)
        os.close(theirs)
    return shown.decode(errors="replace")


@linux_only
async def test_a_scan_on_lark_ends_with_a_guarded_bot_that_answers_the_scanner(machine, folder):
    machine.platform.scanner = {"open_id": "ou_owner", "tenant_brand": "lark"}
    machine.world.missing_scopes.add("im:message.group_msg")
    (folder / ".dsh").mkdir()
    (folder / ".dsh/.credentials.yaml").write_text(f"version: 1\nrefs:\n  DEEPSEEK_API_KEY: {machine.model.key}\n")
    exchanges = [
        ("哪个目录", machine.home),
        ("哪个目录", "'~/我的 项目'"),
        ("key found in ~/.dsh", "y"),
        ("is connected", ""),
    ]
    shown = await converse(machine, ["setup"], exchanges, **NOTHING_GIVEN, **KEYRING, locale=None)

    assert "█" in shown
    assert "Without the im:message.group_msg scope" in shown
    link = re.search(r"http://\S+", shown)[0]
    asked = json.loads(gzip.decompress(base64.urlsafe_b64decode(parse_qs(urlsplit(link).query)["addons"][0] + "==")))
    assert "im:message.group_msg" in asked["scopes"]["tenant"]
    assert "im.message.recalled_v1" in asked["events"]["items"]["tenant"]
    assert asked["callbacks"]["items"] == ["card.action.trigger"]
    profile = machine.config["profiles"]["default"]
    assert (profile["tenant"], profile["access"]["admins"]) == ("lark", ["ou_owner"])
    assert profile["workspaces"]["default"] == str(folder / "我的 项目")
    assert stored_secrets(machine) == {"app-secret": None, "DEEPSEEK_API_KEY": None}
    written = shown + "".join(path.read_text() for path in (*machine.home.rglob("*.json"), *folder.rglob("*.service")))
    assert machine.platform.app_secret not in written
    assert machine.model.key not in written

    owner = Room(machine, machine.world.direct_chat("ou_owner"), "ou_owner")
    assert "Hello." in (await owner.ask(machine.model.script("Hello."))).text
    assert machine.mode == "standby"


async def test_an_existing_app_without_a_terminal_or_keyring_and_again(machine):
    platform, plain = machine.platform, {**NOTHING_GIVEN, "locale": None}
    flags = ("setup", "--no-guardian", "--app-id", platform.app_id, "--tenant", "Lark")
    code, output = await machine.cli(*flags, **plain)
    assert (code, "--app-secret" in output) == (1, True)
    code, output = await machine.cli(*flags, "--app-secret", "mistyped-secret", **plain)
    assert (code, "rejects the app's credentials" in output) == (1, True)
    assert not (machine.home / "config.json").exists()

    given = ("--app-secret", platform.app_secret, "--admin", f"{ADMIN}，ou_second", "--model-key", machine.model.key)
    assert "No keyring is usable" in await machine.succeeds(*flags, *given, **plain)
    before = machine.config, stored_secrets(machine)
    assert before[0]["profiles"]["default"]["access"]["admins"] == [ADMIN, "ou_second"]
    assert before[1] == {"app-secret": platform.app_secret, "DEEPSEEK_API_KEY": machine.model.key}
    assert (machine.state / "secrets.json").stat().st_mode & 0o777 == 0o600

    await machine.succeeds("setup", "--no-guardian", **plain)
    assert (machine.config, stored_secrets(machine)) == before
    assert (machine.calls, machine.events.connections) == ([], 0)


@linux_only
async def test_secrets_typed_at_the_terminal_are_not_shown(machine):
    exchanges = [("Which folder", ""), ("App Secret", machine.platform.app_secret), ("API key", " typed-model-key ")]
    arguments = ["setup", "--no-guardian", "--app-id", machine.platform.app_id]
    shown = await converse(machine, arguments, [*exchanges, ("All set", "")], **NOTHING_GIVEN)
    assert machine.platform.app_secret not in shown
    assert "typed-model-key" not in shown
    assert stored_secrets(machine)["DEEPSEEK_API_KEY"] == "typed-model-key"


@linux_only
async def test_dsh_lark_bots_configuration_is_kept_and_its_process_and_service_are_noticed(machine, folder):
    profile = {
        "schemaVersion": 1,
        "agentKind": "dsh",
        "tenant": "feishu",
        "accounts": {"appId": machine.platform.app_id, "appSecret": machine.platform.app_secret},
        "workspaces": {"default": str(machine.workspace), "other": "/elsewhere"},
        "preferences": {"theirs": [1, 2]},
        "access": {"allowedUsers": ["ou_friend"], "allowedChats": [], "admins": [ADMIN]},
        "unknown": {"kept": "是"},
    }
    theirs = {"schemaVersion": 1, "activeProfile": "default", "profiles": {"default": profile}, "more": True}
    (machine.home / "config.json").write_text("\ufeff" + json.dumps(theirs, indent=1).replace("\n", "\r\n"))
    (program := folder / "dsh-lark-bot").symlink_to(shutil.which("cat"))
    with subprocess.Popen([program], stdin=subprocess.PIPE, env={"HOME": str(folder)}) as rival:
        output = await machine.succeeds("setup", **NOTHING_GIVEN)
    assert f"dsh-lark-bot is running (pid {rival.pid})" in output
    assert machine.config == theirs

    (unit := folder / ".config/systemd/user/dsh-lark-guardian.service").parent.mkdir(parents=True)
    unit.touch()
    assert str(unit) in await machine.succeeds("setup", **NOTHING_GIVEN)
    assert (machine.calls, machine.events.connections) == ([], 0)
