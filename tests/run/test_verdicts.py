"""Typed words that decide an approval or a plan."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_lark.core.agent import Question
from dsh_lark.run import answers

PLAN = Question("plan", "?", approves_plan="Approve")


@pytest.mark.parametrize(
    "typed", ["不要", "不要！", "不要不要", "别啊", "算了。", "ＮＯ", "No, thanks.", "Don’t", "取消～"]
)
def test_a_refusal_rejects(typed):
    assert answers.verdict(typed) == "reject"


@pytest.mark.parametrize(
    "typed", ["好的", "好的。", "好的，开始吧！", "可以啊", "ＯＫ！", "LGTM", "Yes please", "没问题~"]
)
def test_assent_approves_a_plan(typed):
    assert answers.to_plan(PLAN, typed, {})[0].selected == ("Approve",)


@pytest.mark.parametrize(
    "typed", ["好的，但是先写测试", "可以？", "可以吗", "ok?", "好，不要", "不要删那个文件", "谢谢", "。"]
)
def test_anything_more_decides_nothing(typed):
    assert answers.verdict(typed) is None
    assert answers.to_plan(PLAN, typed, {})[0].custom == typed


@pytest.mark.parametrize("word", list(answers._WORDS))
def test_every_listed_word_is_understood(word):
    assert answers.verdict(f" {word.upper()}！") == answers._WORDS[word]


@given(
    st.text(max_size=20),
    st.sampled_from(["不", "别", "?", "？", "n't", " not "]),
    st.sampled_from(["好", "ok", "允许"]),
)
def test_a_negation_or_a_question_never_allows(start, doubt, assent):
    assert answers.verdict(start + doubt + assent) in (None, "reject")
