"""How a command ended, as read from dsh's result and shown on a card."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_lark.cards.run import View, finished
from dsh_lark.core import events as ev
from dsh_lark.core.state import RunState, reduce
from dsh_lark.dsh.translate import tool_result


@given(st.text(), st.integers(1, 255))
def test_the_exit_code_is_read_whatever_the_command_printed(output, code):
    result = tool_result("call", True, f"{output}\n[exit code: {code}]")
    assert (result.ok, result.exit_status) == (False, code)


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("(no output)\n[timed out after 5ms]\n[killed by signal: SIGTERM]", "SIGTERM"),
        ("built\n[status: completed, exit code: 2]", 2),
        ("built\n[status: completed, exit code: 0]", None),
        ("a log that says\n[exit code: 1]\nand goes on", None),
    ],
)
def test_only_the_last_line_tells_how_it_ended(output, status):
    result = tool_result("call", True, output)
    assert (result.ok, result.exit_status) == (status is None, status)


@pytest.mark.parametrize("in_group", [False, True])
def test_a_group_sees_the_exit_code_but_not_the_last_lines(in_group):
    state = RunState()
    for event in (ev.ToolUse("1", "bash"), tool_result("1", True, "no-such-file\n[exit code: 1]"), ev.Ended("done")):
        state = reduce(state, event, 0)
    card = json.dumps(finished(state, View("1", in_group=in_group), ""), ensure_ascii=False)
    assert "✗ bash" in card and "exit code 1" in card
    assert ("no-such-file" in card) != in_group
