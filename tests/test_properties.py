"""Seeded properties of the reducer, the splitter, the renderers and the parsers."""

import html
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import COMMANDS

from dsh_lark.cards import escape, kit, prompts
from dsh_lark.cards import run as cards
from dsh_lark.cards.pages import paginate
from dsh_lark.core import events as ev
from dsh_lark.core.agent import Question
from dsh_lark.core.chat import Scope
from dsh_lark.core.redact import redact, redact_unfinished, remember
from dsh_lark.core.state import RunState, reduce
from dsh_lark.core.text import Text, UserError, split_command, verbatim
from dsh_lark.demo.platform.validation import check_card, live_tags, walk
from dsh_lark.extension.arguments import parse
from dsh_lark.run import answers
from dsh_lark.run.updater import interval
from dsh_lark.system.files import decode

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
views = st.builds(
    cards.View, st.just("7"), st.sampled_from(["compact", "standard", "detailed"]), st.booleans(), st.just(True)
)


def fold_events(sequence):
    state = RunState()
    for moment, event in enumerate(sequence):
        state = reduce(state, event, moment)
    return state


def assert_valid_and_inert(card):
    for locale in ("zh", "en"):
        check_card(shown := kit.addressed(card, Scope("oc_chat"), locale))
        assert [tag for node, _ in walk(shown) if node["tag"] == "markdown" for tag in live_tags(node["content"])] == []


@given(st.lists(st.text(max_size=3000), max_size=20))
def test_deltas_add_up_to_the_answer(deltas):
    assert fold_events(map(ev.TextDelta, deltas)).answer == "".join(deltas)


@settings(max_examples=30)
@given(st.lists(events, max_size=4), endings, st.lists(events | endings, max_size=4))
def test_a_finished_run_stays_finished(before, end, late):
    assert fold_events([*before, end, *late]) == fold_events([*before, end])


@settings(max_examples=400)
@given(markdown)
def test_any_text_gives_valid_inert_pages(text):
    for page in paginate(text):
        assert_valid_and_inert(cards.part(page, 1, 1))


@settings(max_examples=150)
@given(st.lists(st.sampled_from(TRICKY), max_size=60))
def test_splitting_loses_no_word_and_keeps_the_order(pieces):
    text = "".join(f"{piece}\nword{number}x " for number, piece in enumerate(pieces))
    shown = re.findall(r"word\d+x", html.unescape("".join(paginate(text))).replace("\n", ""))
    # A table's head is repeated on each page, and what follows a fence's language is not content.
    on_fence_lines = set(re.findall(r"word\d+x", " ".join(re.findall(r"(?m)^[ >\-\d.]*(?:```|~~~).*", text))))
    assert [word for word in dict.fromkeys(shown) if word not in on_fence_lines] == [
        f"word{n}x" for n in range(len(pieces))
    ]


def test_code_survives_splitting_exactly():
    code = "".join(f"if (a < {number} && b) {{ print('<at>`[x](y)`'); }}\n" for number in range(2000))
    pages = list(paginate(f"```c\n{code}```"))
    assert len(pages) > 1
    assert "".join(page.removeprefix("```c\n").removesuffix("```") for page in pages) == code


@settings(max_examples=60)
@given(st.lists(events, max_size=12), endings, views)
def test_any_run_gives_valid_inert_cards(sequence, end, view):
    assert_valid_and_inert(cards.running(fold_events(sequence), view, 45))
    state = fold_events([*sequence, end])
    assert_valid_and_inert(cards.finished(state, view, next(paginate(state.answer), "")))


@settings(max_examples=40)
@given(
    markdown,
    st.lists(
        st.builds(
            Question,
            st.just("q"),
            markdown,
            markdown,
            markdown,
            st.lists(st.tuples(markdown, markdown), max_size=6).map(tuple),
            st.booleans(),
        ),
        min_size=1,
        max_size=10,
    ),
)
def test_any_prompt_gives_a_valid_inert_card(command, questions):
    body = prompts.approval_body(ev.ToolUse("id", "bash", {"command": command}), verbatim(command[:600]))
    assert_valid_and_inert(kit.card(*body, *prompts.approval_controls("/answer 1", True)))
    assert_valid_and_inert(
        kit.card(*prompts.question_body(questions), *prompts.question_controls(questions, "/answer 1"))
    )


@given(markdown)
def test_literal_text_reads_the_same(text):
    assert re.sub(r"&#(\d+);", lambda found: chr(int(found[1])), escape.literal(text)) == text


@given(markdown, markdown)
def test_code_and_words_side_by_side_stay_inert(code, words):
    line = Text("{code:code}\n{words}\n{code:code}", "- {code:code}: {words}")
    assert_valid_and_inert(kit.card(kit.markdown(line(code=code[:500], words=words[:500]))))


def test_plain_text_drops_only_the_templates_backticks():
    text = Text("", "{inner} in {count:file|files}")
    inner = Text("", "`/diff` {value}")(value="`x`")
    assert text(inner=inner, count=1).plain("en") == "/diff `x` in 1 file"
    assert text(inner=inner, count=2).render("en") == "`/diff` `x` in 2 files"


def test_a_silent_run_says_so():
    card = cards.running(RunState(last_event_at=5), cards.View("1"), 43)
    assert "40 s · no response for 35 s" in str(card)


@pytest.mark.parametrize("secret", ["known-secret-value-123", "sk-" + "a1" * 16, "ghp_" + "Z" * 36])
def test_no_prefix_of_a_streamed_secret_shows(secret):
    remember("known-secret-value-123")
    text = f"key={secret} end"
    assert redact(text) == "key=[redacted] end"
    for length in range(len(text)):
        assert secret[:5] not in redact_unfinished(text[:length])


@pytest.mark.parametrize(
    "unit",
    ["`", "` ", "[", "![a](", "<", "://a", "sk-", "> ", "- ", "|a", "\n", "https://a", "-----BEGIN PRIVATE KEY-----"],
)
def test_hostile_text_takes_linear_time(unit):
    began = time.process_time()
    list(paginate(redact(unit * (60_000 // len(unit)))))
    assert time.process_time() - began < 3


@given(st.text())
def test_typed_input_parses_or_is_refused_with_a_reason(text):
    question = Question("q", "?", options=(("A", ""), ("B", "")), multiple=True)
    for answer in answers.to_questions([question], text, {}) or ():
        assert set(answer.selected) <= {"A", "B"} and (answer.selected or answer.custom)
    assert split_command(f"/Stop {text}") == ("stop", text.strip())
    for command in (command for command in COMMANDS):
        try:
            assert len(parse(command, text)[0]) <= len(command.arguments.split())
        except UserError as error:
            assert command.usage in str(error)


@pytest.mark.parametrize(("streaming", "most"), [("live", 330), ("eco", 30)])
def test_ten_minutes_of_streaming_stay_within_the_call_budget(streaming, most):
    elapsed = updates = 0
    while elapsed < 600:
        elapsed, updates = elapsed + interval(streaming, elapsed), updates + 1
    assert updates <= most


def test_masking_cannot_hide_a_command_from_its_approver():
    for command in ("# -----BEGIN PRIVATE KEY-----\nrm -r src", "curl http://a:$(rm${IFS}src)@host"):
        assert "rm" in prompts.action_text(ev.ToolUse("id", "bash", {"command": command}))[0]
    masked = prompts.approval_body(ev.ToolUse("id", "bash", {"command": "curl http://a:hunter2@host"}), verbatim("Why"))
    assert "hunter2" not in str(masked) and "is masked" in str(masked)
    assert redact(f"-----BEGIN PRIVATE KEY-----\n{'A' * 64}\nAB==\n-----END PRIVATE KEY----- ok") == "[redacted] ok"


@given(st.text(st.sampled_from("你好世界项目@+-,1 \n★é😀"), min_size=1))
def test_utf_8_is_never_misread(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("tool", ["read", "write", "edit"])
def test_extra_arguments_cannot_disguise_a_call(tool):
    arguments = {"file_path": "/private/file", "command": "ls", "content": "a", "old_string": "b", "new_string": "c"}
    assert "/private/file" in prompts.action_text(ev.ToolUse("id", tool, arguments))[0]


def test_a_typed_number_is_a_label_before_it_is_a_position():
    question = Question("q", "?", options=(("2", ""), ("4", ""), ("8", "")))
    assert [answers.to_questions([question], typed, {})[0].selected for typed in ("2", "3", "#2")] == [
        ("2",),
        ("8",),
        ("4",),
    ]
