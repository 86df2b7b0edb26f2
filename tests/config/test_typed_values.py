"""`.env` as people type it."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_lark.config import values
from dsh_lark.config.access import Access
from dsh_lark.config.load import load_settings, read_dotenv
from dsh_lark.core.text import UserError


@pytest.fixture
def read(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("DSH_LARK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", "/home/me")

    def settings_from(text):
        (tmp_path / ".env").write_text(text, "utf-8")
        return load_settings(home=tmp_path)

    return settings_from


@pytest.mark.parametrize(
    "typed",
    ["ou_a ou_b", "ou_a; ou_b；", "“ou_a”，“ou_b”", '["ou_a", "ou_b"]', "ｏｕ＿ａ　ou_b\u200b", "ou_a、ou_b # us"],
)
def test_a_list_of_people_takes_any_separator(read, typed):
    assert read(f"DSH_LARK_ADMINS={typed}").admins == ("ou_a", "ou_b")


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "$HOME/my code",
            "${HOME}/my code",
            "%HOME%/my code",
            "$env:HOME/my code",
            "'$HOME/my code'",
            "$BASE/my code",
        ),
        *("～/my code", "～／my code", "“~/my code”", "‘~/my code’", "「~/my code」", '“~/my code"', r"~/my\ code"),
    ],
)
def test_a_folder_is_read_as_meant(read, typed):
    assert read(f"BASE=/home/me\nDSH_LARK_WORKSPACE={typed}").workspace == Path("/home/me/my code").resolve()


@pytest.mark.parametrize(
    "typed", ["~/a b,/c", "~/a b /c", "$HOME/a b:/c", "~/a b；/c", "“~/a b” “/c”", '["~/a b", "/c"]']
)
def test_a_list_of_folders_keeps_the_spaces_in_a_name(read, typed):
    assert read(f"DSH_LARK_SANDBOX_HIDE={typed}").sandbox_hide == (Path("/home/me/a b").resolve(), Path("/c"))


def test_a_folder_that_exists_keeps_its_odd_name(read, tmp_path):
    (folder := tmp_path / "a $HOME").mkdir()
    assert read(f"DSH_LARK_WORKSPACE='{folder}'").workspace == folder


@pytest.mark.parametrize("secret", ["ab$HOME", "$2b$10$abc", "pa$$word", "$UNSET_NAME", "a%HOME%", "it’s", "a#b"])
@pytest.mark.parametrize("quotes", ["{}", '"{}"', "“{}”"])
def test_a_secret_keeps_every_character(read, tmp_path, secret, quotes):
    settings = read(f"DSH_LARK_APP_SECRET={quotes.format(secret)}\nDEEPSEEK_API_KEY={quotes.format(secret)}")
    assert settings.app_secret.get_secret_value() == read_dotenv(tmp_path)["DEEPSEEK_API_KEY"] == secret


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("DSH_LARK_ADMINS=ou_a zhangsan", "entry 2 is not an id that starts with ou_"),
        ("DSH_LARK_ALLOWED_CHATS=ou_a", "starts with oc_"),
        ("DSH_LARK_ADMIN=ou_a", "DSH_LARK_ADMINS may be meant"),
        ("ADMINS=ou_a", "DSH_LARK_ADMINS may be meant"),
        ("DSH_LARK_WORKSPACE=$NOWHERE/code", "NOWHERE is not set"),
        ("DSH_LARK_WORKSPACE=~nobody-here/code", "names no user"),
        ("DSH_LARK_SANDBOX_HIDE=~/a,secrets", "full path"),
        (r'DSH_LARK_WORKSPACE="C:\new\tools"', "Windows path"),
        ("DEEPSEEK_API_KEY=“hunter2", "quotes"),
        ('DEEPSEEK_API_KEY="hunter2”', "quotes"),
        ("DEEPSEEK_API_KEY=${NOWHERE}", "is not set"),
        ("DSH_LARK_PROXY=socks4://me:hunter2@host:1", "socks5://"),
    ],
)
def test_a_doubtful_line_is_refused_with_its_number_and_cause(read, line, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        read(f"# Settings\n\n\n{line}\n")
    assert "line 4 of" in str(refusal.value) and "hunter2" not in str(refusal.value)


def test_config_json_is_read_in_the_same_way(read, tmp_path):
    profile = {"workspaces": {"default": "～/code"}, "access": {"admins": ["ou_a, ou_b"]}}
    (tmp_path / "config.json").write_text(json.dumps({"profiles": {"default": profile}}))
    assert (settings := read("")).workspace == Path("/home/me/code").resolve()
    assert Access(settings).lists["admins"] == {"ou_a", "ou_b"}


@given(st.from_regex(r"[a-z0-9][\w$%#/+=.-]{0,30}", fullmatch=True).filter(lambda key: "=$" not in key))
def test_no_variable_is_found_inside_a_word(secret):
    assert values.expanded(f"{secret}x$A", {"A": "filled"}) == f"{secret}x$A"
