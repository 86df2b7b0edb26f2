"""Seeded properties of the reducer."""

from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import endings, events, fold_events

from dsh_lark.core import events as ev


@given(st.lists(st.text(max_size=3000), max_size=20))
def test_deltas_add_up_to_the_answer(deltas):
    assert fold_events(map(ev.TextDelta, deltas)).answer == "".join(deltas)


@settings(max_examples=30)
@given(st.lists(events, max_size=4), endings, st.lists(events | endings, max_size=4))
def test_a_finished_run_stays_finished(before, end, late):
    assert fold_events([*before, end, *late]) == fold_events([*before, end])
