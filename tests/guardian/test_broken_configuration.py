"""The guardian when the configuration breaks, and after it was killed itself."""

import json
import os

import anyio
import pytest
from harness import ADMIN, OTHER, USER, escalated, needs_sandbox
from machine import NOTHING_GIVEN

from dsh_lark.config import fallback
from dsh_lark.config.access import Access
from dsh_lark.config.load import agent_environment, load_settings
from dsh_lark.core.text import UserError
from dsh_lark.demo.model import Step

pytestmark = pytest.mark.anyio
RARELY = 60_000


def stored(app_id="cli_a", secret="the-app-secret", **access):
    profile = {"accounts": {"appId": app_id, "appSecret": secret}, "access": access}
    return json.dumps({"profiles": {"default": profile}})


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("config.json", lambda text: text[:40], "config.json: Unterminated string"),
        (".env", lambda text: f"{text}DSH_LARK_MODEL：x\n", "Cannot read line 3"),
        ("config.json", lambda text: text.replace('"appSecret": "', '"appSecret": "x'), "secret"),
    ],
    ids=["cut", "mistyped", "refused by the platform"],
)
async def test_a_guardian_that_starts_on_a_broken_file_answers_and_names_the_cause(machine, name, damage, cause):
    app = machine.platform.app_id, machine.platform.app_secret
    (machine.home / "config.json").write_text(stored(*app, admins=[ADMIN]))
    await machine.start(**NOTHING_GIVEN | {"DEEPSEEK_API_KEY": machine.model.key})
    await machine.serving()
    await machine.stop()
    good = (file := machine.home / name).read_text()
    file.write_text(damage(good), "utf-8")
    await machine.guard(**NOTHING_GIVEN | {"DEEPSEEK_API_KEY": machine.model.key}, guardian_poll_ms=RARELY)
    assert cause in (await machine.admin.sees("guardian has taken over")).text
    assert '"takeover"' in (await machine.cli("status", "--json", **NOTHING_GIVEN))[1]
    if name == ".env":
        machine.admin.say("/safemode")
        await machine.admin.sees("Safe mode is ready")
        await machine.answers()
    file.write_text(good)
    machine.admin.say("/safemode exit")
    await machine.admin.sees("The bot is back")


@pytest.fixture
def worked(tmp_path, monkeypatch):
    """The settings of a bot that has connected."""
    for name in [name for name in os.environ if name.startswith(("DSH_LARK_", "DEEPSEEK_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "config.json").write_text(stored(allowedUsers=[USER, OTHER]))
    (tmp_path / ".env").write_text(f"DSH_LARK_ADMINS={ADMIN},ou_second\nDEEPSEEK_BASE_URL=http://127.0.0.1:9\n")
    fallback.keep(settings := load_settings(home=tmp_path))
    return settings


@pytest.mark.parametrize("left", ["", '{"profiles": {"def', stored(allowedUsers=[USER]).replace("appId", "apId")])
def test_somebody_removed_before_the_file_was_cut_stays_out(worked, left):
    Access(worked).remove(OTHER)
    (worked.home / "config.json").write_text(left)
    settings = fallback.load_or_saved(home=worked.home)
    assert (settings.app_id, settings.app_secret.get_secret_value()) == ("cli_a", "the-app-secret")
    assert fallback.standing_access(settings).lists["allowed_users"] == {USER}


def test_an_edit_with_a_mistake_removes_people_and_adds_none(worked):
    (worked.home / ".env").write_text(f"DSH_LARK_ADMINS={ADMIN},ou_new\nDSH_LARK_ADAPTER=skd")
    assert fallback.standing_access(worked).operators == [ADMIN]


def test_safe_mode_does_not_pass_to_users_when_the_admins_are_lost(worked):
    (worked.home / ".env").write_text("DSH_LARK_ADAPTER=skd")
    assert fallback.standing_access(worked).operators == []


def test_a_mistyped_variable_is_passed_over_but_not_a_mistyped_flag(worked, monkeypatch):
    with pytest.raises(UserError, match="DSH_LARK_ADAPTER"):
        fallback.load_or_saved(home=worked.home, adapter="skd")
    monkeypatch.setenv("DSH_LARK_ADAPTER", "skd")
    assert fallback.load_or_saved(home=worked.home).adapter == "sdk"


def test_a_broken_line_does_not_part_a_key_from_its_address(worked):
    (worked.home / ".env").write_text("DEEPSEEK_BASE_URL：http://127.0.0.1:9", "utf-8")
    assert agent_environment(worked)["DEEPSEEK_BASE_URL"] == "http://127.0.0.1:9"


def test_a_secret_from_the_environment_is_not_written_down(worked, monkeypatch):
    monkeypatch.setenv("DSH_LARK_APP_SECRET", "only-in-memory")
    fallback.keep(load_settings(home=worked.home))
    assert not [path for path in worked.state_dir.rglob("*.json") if "only-in-memory" in path.read_text()]
    assert fallback.saved_settings(worked.home, None).app_secret.get_secret_value() == "only-in-memory"


@needs_sandbox
async def test_the_cards_of_a_killed_safe_mode_are_closed(machine):
    guardian, chat, other = await machine.guard(), machine.admin, machine.direct()
    await machine.serving()
    chat.say("/safemode")
    await chat.sees("Safe mode is ready")
    finished = await chat.ask(machine.model.script("Found it."))
    chat.say(machine.model.script(Step("Looking.", hold=anyio.Event())))
    other.say(machine.model.script(escalated("true"), "Ran."))
    running, approval = await chat.sees("Looking."), await other.sees(lambda post: "Allow once" in post.buttons)
    await machine.eventually(lambda: len(list(machine.state.glob("safe/open-cards/*.json"))) == 3, "the notes")
    guardian.kill()
    await guardian.wait()
    await machine.guard()
    await machine.until(lambda: "ended unexpectedly" in running.text and not approval.buttons)
    assert not running.buttons and "Found it." in finished.text
