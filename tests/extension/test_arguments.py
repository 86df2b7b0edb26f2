"""Arguments and options, as people type them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_process import COMMANDS

from dsh_lark.core.agent import Question
from dsh_lark.core.text import UserError, split_command
from dsh_lark.extension.arguments import parse
from dsh_lark.run import answers

SAVE_ROLE = next(command for command in COMMANDS if command.name == "role save")


@pytest.mark.parametrize(
    ("rest", "problem"),
    [
        ("r Name --persna x", "Did you mean --persona?"),
        ("r Name --model", "--model needs a value"),
        ("r Name --rules a --rules b", "given twice"),
        ("r --persona x", "<name…> is missing"),
        ("r Name --rules " + "“ " * 4000, "up to 6,000 characters"),
    ],
    ids=range(5),
)
def test_a_mistyped_option_gets_the_usage(rest, problem):
    with pytest.raises(UserError, match=re.escape(problem)) as refusal:
        parse(SAVE_ROLE, rest)
    assert SAVE_ROLE.usage in str(refusal.value)


@given(
    value=st.text("ab 中\n-—'’=", min_size=1).map(str.strip).filter(bool),
    dash=st.sampled_from(["--", "—", "–", "——", "－－"]),
    joint=st.sampled_from([" ", "=", "　"]),
    quotes=st.sampled_from(['""', "“”", "””", "「」", "＂＂"]),
)
def test_a_quoted_option_keeps_its_value_on_any_keyboard(value, dash, joint, quotes):
    rest = f"r My role {dash}Persona{joint}{quotes[0]}{value}{quotes[1]} {dash}rules it's short"
    assert parse(SAVE_ROLE, rest) == (["r", "My role"], {"persona": value, "rules": "it's short"})


@given(st.text())
def test_typed_input_parses_or_is_refused_with_a_reason(text):
    question = Question("q", "?", options=(("A", ""), ("B", "")), multiple=True)
    for answer in answers.to_questions([question], text, {}) or ():
        assert set(answer.selected) <= {"A", "B"} and (answer.selected or answer.custom)
    assert split_command(f"/Queue {text}") == ("queue", text.strip())
    for command in COMMANDS:
        try:
            assert len(parse(command, text)[0]) <= len(command.arguments.split())
        except UserError as error:
            assert command.usage in str(error)
