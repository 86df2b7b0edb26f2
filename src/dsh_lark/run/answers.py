"""Reads what a person typed or clicked as the answer to a prompt."""

import re
from collections.abc import Mapping, Sequence

from dsh_lark.core.agent import Answer, Question
from dsh_lark.core.chat import Message
from dsh_lark.core.text import fold

# Words that can only be meant for a card. Spaces and apostrophes do not count.
_EXPLICIT = {
    "allow": "allow allowonce allowed approve approved 允许 允许一次 允許 批准 准许",
    "hour": "hour 1hour 1h allowfor1hour 1小时 一小时 允许1小时 允许一小时",
    "similar": "similar 同类",
    "task": "thistask 本任务",
    "reject": "reject rejected deny denied 拒绝 拒絕 驳回 不允许 不批准",
}
_CASUAL = {
    "allow": (
        "yes y yeah yep ok okay sure go goahead proceed doit lgtm looksgood soundsgood 👍 👌 "
        "好 好的 好滴 好嘞 好吧 是 是的 行 行吧 可以 可以的 同意 确认 确定 通过 没问题 没意见 就这样 就这么办 "
        "继续 继续吧 开始 开始吧 执行 执行吧 批准并执行"
    ),
    "reject": (
        "no n nope nah dont donot dontdoit cancel stop 👎 "
        "不 否 不要 不要了 不用 不用了 不必 不必了 不了 不行 不可以 不能 不好 不准 不许 不同意 不需要 不通过 "
        "别 别了 别动 别执行 别运行 不执行 不要执行 不要运行 先别 先不 先不要 取消 算了 算了吧 停 停止 停下"
    ),
}
_EXPLICIT_WORDS, _CASUAL_WORDS = (
    {word: verdict for verdict, words in table.items() for word in words.split()} for table in (_EXPLICIT, _CASUAL)
)
_WORDS = _EXPLICIT_WORDS | _CASUAL_WORDS
_LONGEST_VERDICT = 60
# A question mark is not among them: "ok?" decides nothing.
_PAUSES = re.compile(r"""[.,!;~。、"“”「」\n]+""")
_FILLER = re.compile(r"please|thanks|thank you|谢谢|请|[\s'’啊呀哈啦哦]")
Form = Mapping[str, str | list[str]]


def verdict(typed: str) -> str | None:
    """None unless the whole message says one thing, as "好的，开始吧" does and "好的，但是…" does not."""
    verdicts = {_WORDS.get(phrase) for phrase in _phrases(typed)}
    return verdicts.pop() if len(verdicts) == 1 else None


def is_explicit(typed: str) -> bool:
    return any(phrase in _EXPLICIT_WORDS for phrase in _phrases(typed))


def has_files(message: Message) -> bool:
    return bool(message.attachments) or message.kind == "merge_forward"


def _phrases(typed: str) -> list[str]:
    phrases = _PAUSES.split(fold(typed)) if len(typed) <= _LONGEST_VERDICT else []
    bare = filter(None, (_FILLER.sub("", phrase) for phrase in phrases))
    return [re.sub(r"^(.+?)\1+$", r"\1", phrase) for phrase in bare]  # "不要不要" is "不要".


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
