"""Awkward text, and sequences of events, for the property tests."""

from hypothesis import strategies as st

from dsh_lark.core import events as ev
from dsh_lark.core.state import RunState, reduce
from dsh_lark.core.text import verbatim

TRICKY = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "    ",
        "`",
        "``",
        "```",
        "```py\n",
        "\n```\n",
        "~~~\n",
        "\\",
        "|",
        "- ",
        "> ",
        "1. ",
        "# ",
    ),
    *(
        "\n| a | b |\n|---|---|\n",
        "| c | d |\n",
        "<",
        ">",
        "<at id=all></at>",
        "<font color='red'>",
        "<br>",
        "&copy",
        ":DONE:",
    ),
    *(
        "![",
        "[",
        "]",
        "(",
        ")",
        "](",
        "![x](a.png)",
        "[x](ftp://a)",
        "[x]: file:///a\n",
        "[x]",
        "<mailto:a@b>",
        "!",
        "*",
    ),
    *("https://a.example/x", "中文", "😀", "\0", "\u2028", '"', "<" * 1500, "长" * 3000, "`" * 100),
]


markdown = st.lists(st.sampled_from(TRICKY) | st.text(max_size=5), max_size=40).map("".join)


events = st.one_of(
    st.builds(ev.TextDelta, markdown),
    st.builds(ev.FinalText, markdown),
    st.builds(ev.Thinking, markdown),
    st.builds(ev.ToolUse, st.sampled_from("abc"), markdown, st.fixed_dictionaries({"command": markdown})),
    st.builds(ev.ToolResult, st.sampled_from("abc"), st.booleans(), markdown),
    st.builds(ev.Todos, st.lists(st.tuples(markdown, st.text(max_size=3)), max_size=14).map(tuple)),
    st.builds(ev.Notice, markdown.map(verbatim)),
    st.builds(ev.Waiting, st.sampled_from([1, -1])),
    st.builds(ev.Retry, st.just(1), st.just(5), st.just("RATE_LIMIT")),
)


endings = st.builds(ev.Ended, st.sampled_from(["done", "stopped", "timed_out", "failed", "interrupted"]))


def fold_events(sequence):
    state = RunState()
    for moment, event in enumerate(sequence):
        state = reduce(state, event, moment)
    return state
