"""Markdown whose shape could make rendering take more than linear time or memory."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dsh_lark.cards.pages import PAGE_TABLES, paginate, parser
from dsh_lark.run.delivery import split

RAGGED = "|a" * 256 + "|\n" + "|-" * 256 + "|\n" + "a\n" * 256 + "\n"
STOCK = MarkdownIt("commonmark").enable("table")


@pytest.mark.parametrize(
    "unit", [RAGGED, "> #\nb\n", "> ```\nb\n", "- > #\n  b\n", "> > #\n> b\n", "> a|b\n> -|-\nc\n"], ids=range(6)
)
def test_an_awkward_shape_takes_linear_time_and_memory(unit):
    text, began = unit * (62_000 // len(unit)), time.process_time()
    assert split(text)[0]
    assert time.process_time() - began < 3
    assert len(parser().parse(text)) < 2 * len(text)


def test_a_table_of_mostly_missing_cells_is_shown_as_code():
    assert list(paginate(RAGGED)) == [f"```\n{RAGGED.strip()}\n```"]


def test_a_table_with_a_short_row_stays_a_table():
    table = "| a | b | c |\n|---|---|---|\n| 1 |\n| 1 | 2 | 3 |"
    assert list(paginate(table)) == [table]


LINES = ["a|b\n-|-", "> a|b\n> -|-", "- a|b\n  -|-", "1|2", "> 1|2", "> q", "text", "", "", "# h", "- item", "    code"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=30))
def test_no_page_has_more_tables_than_a_card_takes(lines):
    for page in paginate("\n".join(lines)):
        assert sum(token.type == "table_open" for token in STOCK.parse(page)) <= PAGE_TABLES
