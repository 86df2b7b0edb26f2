"""Settings files as people really save them, and the order in which sources win."""

import json
import os

import pytest

from dsh_lark.agents import launch_for
from dsh_lark.config.access import Access
from dsh_lark.config.load import agent_environment, load_settings
from dsh_lark.core.agent import Route
from dsh_lark.core.text import UserError
from dsh_lark.system.files import write_private

SAVED_AS = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r\n"), ("utf-16", "\r\n")]


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("DSH_LARK_", "DEEPSEEK_"))]:
        monkeypatch.delenv(name)
    return tmp_path


def config(**profile):
    return json.dumps({"activeProfile": "work", "profiles": {"work": profile}}, ensure_ascii=False, indent=1)


@pytest.mark.parametrize(("encoding", "newline"), SAVED_AS)
@pytest.mark.parametrize("name", ["项目", "我的代码/飞书机器人", "工作区", "张三"])
def test_files_read_the_same_however_they_were_saved(home, encoding, newline, name):
    env = f"DSH_LARK_WORKSPACE_ROOTS=/srv/{name}\nexport dsh_lark_tenant = Lark\n"
    env += "DSH_LARK_ADMINS=ou_a，ou_b\nDSH_LARK_HEARTBEAT_MS=１２\n"
    (home / ".env").write_text(env, encoding, newline=newline)
    (home / "config.json").write_text(config(workspaces={"default": f"/srv/{name}"}), encoding, newline=newline)
    settings = load_settings(home=home)
    assert str(settings.workspace) == str(settings.workspace_roots[0]) == f"/srv/{name}"
    assert (settings.tenant, settings.admins, settings.heartbeat_ms) == ("lark", ("ou_a", "ou_b"), 12)


def test_flags_then_variables_then_dotenv_then_config(home, monkeypatch):
    preferences = {"model": "config", "stopGraceMs": 1, "runTimeoutMs": 1}
    (home / "config.json").write_text(config(tenant="lark", preferences=preferences, access={"admins": ["ou_stored"]}))
    (home / ".env").write_text(
        "DSH_LARK_MODEL=dotenv\nDSH_LARK_STOP_GRACE_MS=2\nDSH_LARK_RUN_TIMEOUT_MS=2\nDSH_LARK_ADMINS=ou_env"
    )
    monkeypatch.setenv("DSH_LARK_MODEL", "variable")
    monkeypatch.setenv("DSH_LARK_STOP_GRACE_MS", "3")
    settings = load_settings(home=home, model="flag")
    assert (settings.model, settings.stop_grace_ms, settings.run_timeout_ms, settings.language) == ("flag", 3, 2, "en")
    assert Access(settings).lists["admins"] == {"ou_stored", "ou_env"}


def test_the_active_profile_is_found_as_typed_or_the_error_names_the_profiles(home):
    stored = config(workspaces={"default": " /srv/code "})
    (home / "config.json").write_text(stored.replace('"work"', '" Ｗork "', 1), "utf-8")
    settings = load_settings(home=home)
    assert (settings.profile, str(settings.workspace)) == ("work", "/srv/code")
    (home / "config.json").write_text(stored.replace('"work"', '"wrok"', 1))
    with pytest.raises(UserError, match="its profiles are: work"):
        load_settings(home=home)
    assert load_settings(home=home, profile="work").profile == "work"


@pytest.mark.parametrize("holder", [".env", "dsh/.env", "dsh/.credentials.yaml"])
def test_an_added_provider_is_the_default_only_while_there_is_no_deepseek_key(home, holder):
    settings, acme = load_settings(home=home), {"base_url": "https://localhost", "models": {"m1": {}}}
    write_private(settings.state_dir / "providers.json", json.dumps({"providers": {"acme": acme}}))
    assert launch_for(settings).route == Route("acme", "m1")
    write_private(home / holder, "refs:\n  DEEPSEEK_API_KEY: a-key" if "yaml" in holder else "DEEPSEEK_API_KEY=a-key")
    assert launch_for(settings).route == Route()


def test_a_dotenv_in_the_current_folder_is_never_read(home, monkeypatch):
    (project := home / "project").mkdir()
    (project / ".env").write_text("DSH_LARK_ADMINS=ou_intruder")
    monkeypatch.chdir(project)
    assert load_settings(home=home / "ours").admins == ()


def test_the_agent_gets_its_own_variables_and_none_of_ours(home, monkeypatch):
    (home / ".env").write_text("DSH_LARK_APP_SECRET=our-app-secret\nDEEPSEEK_API_KEY=the-model-key")
    monkeypatch.setenv("COPY_OF_IT", "our-app-secret")
    environment = agent_environment(load_settings(home=home))
    assert environment["DEEPSEEK_API_KEY"] == "the-model-key"
    assert "our-app-secret" not in environment.values()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".env", "# fine\nDSH_LARK_MODEL：x", "line 2"),
        (".env", "DSH_LARK_ADAPTER=telnet", "DSH_LARK_ADAPTER is invalid"),
        (".env", "DSH_LARK_PROFILE=../other", "DSH_LARK_PROFILE is invalid"),
        ("config.json", '{"profiles": {},}', "line 1"),
        ("config.json", "[]", "JSON object"),
        ("config.json", "[" * 100_000, "config.json"),
        ("config.json", config(access=["ou_a"]), '"access" must be'),
        ("config.json", config(access={"admins": "ou_a"}), '"admins" must be a list'),
    ],
    ids=range(8),
)
def test_a_bad_file_names_its_cause(home, name, content, cause):
    (home / name).write_text(content)
    with pytest.raises(UserError, match=cause):
        Access(load_settings(home=home))
