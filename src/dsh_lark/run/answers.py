"""Reads what a person typed or clicked as the answer to a prompt."""

import re
from collections.abc import Mapping, Sequence

from dsh_lark.core.agent import Answer, Question
from dsh_lark.core.text import fold

_ALLOW_IN_CHINESE = ("允许", "允许一次", "同意", "批准", "可以", "是", "好")
_VERDICTS = {
    "allow": {"allow", "allow once", "approve", "yes", "y", "ok", *_ALLOW_IN_CHINESE},
    "hour": {"hour", "1 hour", "1h", "allow for 1 hour", "1小时", "1 小时", "一小时", "允许1小时", "允许 1 小时"},
    "similar": {"similar", "同类"},
    "task": {"this task", "本任务"},
    "reject": {"reject", "deny", "no", "n", "拒绝", "不允许", "不同意", "不行", "否", "不"},
}
Form = Mapping[str, str | list[str]]


def verdict(typed: str) -> str | None:
    word = fold(typed).rstrip(".。!")
    return next((verdict for verdict, words in _VERDICTS.items() if word in words), None)


def to_plan(question: Question, typed: str, form: Form) -> list[Answer] | None:
    if not form and verdict(typed) == "allow":
        return [Answer(question.id, (question.approves_plan,))]
    feedback = str(form.get("text0") or typed).strip()
    return [Answer(question.id, custom=feedback)] if feedback else None


def to_questions(questions: Sequence[Question], typed: str, form: Form) -> list[Answer] | None:
    """None unless every question has an answer."""
    lines = [line for line in typed.splitlines() if line.strip()]
    if form:
        answers = [_filled(question, index, form) for index, question in enumerate(questions)]
    elif not lines:
        return None
    elif len(questions) == 1:
        return [_typed(questions[0], typed)]
    elif len(lines) != len(questions):
        # Not one line each, so the agent gets all of it for each question and sorts it out.
        return [Answer(question.id, custom=typed) for question in questions]
    else:
        answers = [_typed(question, line) for question, line in zip(questions, lines, strict=True)]
    return answers if all(answer.selected or answer.custom for answer in answers) else None


def _filled(question: Question, index: int, form: Form) -> Answer:
    chosen = form.get(f"choice{index}") or []
    labels = _labels(question, [f"#{number}" for number in ([chosen] if isinstance(chosen, str) else chosen)])
    return Answer(question.id, labels, str(form.get(f"text{index}") or "").strip())


def _typed(question: Question, typed: str) -> Answer:
    labels = _labels(question, [typed])
    if not labels and question.multiple:
        labels = _labels(question, re.split(r"[\s,、;]+", fold(typed)))
    return Answer(question.id, labels, "" if labels else typed.strip())


def _labels(question: Question, words: Sequence[str]) -> tuple[str, ...]:
    """The options that the words name, by number or label. Empty unless each word names one."""
    numbered = {number: label for number, (label, _) in enumerate(question.options, 1)}
    # Among the options 2, 4 and 8, a typed 2 is the first. Buttons say `#2` for the second.
    names = {str(number): label for number, label in numbered.items()}
    names |= {fold(label): label for label in numbered.values()}
    names |= {f"#{number}": label for number, label in numbered.items()}
    labels = [names.get(fold(word)) for word in words if word]
    return () if None in labels else tuple(dict.fromkeys(filter(None, labels)))
