"""Cards that wait for a person: approvals, questions and plan reviews."""

import difflib
import json
import unicodedata
from collections.abc import Sequence

from dsh_lark.cards import kit, texts
from dsh_lark.core.agent import Question
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.events import ToolUse
from dsh_lark.core.redact import MASK, redact
from dsh_lark.core.text import Text, clip, join, verbatim

SHOWN_CHARACTERS = 3500
_BUTTON_OPTIONS = 8
_OPTION = Text("{number}. **{label}**", "{number}. **{label}**")
_HEADING = Text("**{text}**", "**{text}**")


def action_text(call: ToolUse) -> tuple[str, str]:
    """Exactly what a call would do, and the language to highlight it in."""
    # By the tool's name, never by its arguments: dsh ignores extra ones, so they could be a disguise.
    match call.name, call.arguments:
        case "bash" | "pwsh", {"command": str(text)}:
            language = "bash"
        case "write", {"file_path": str(path), "content": str(new)}:
            text, language = _diff(f"{path} (whole file)", "", new), "diff"
        case "edit", {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            extent = " (every occurrence)" if call.arguments.get("replace_all") else ""
            text, language = _diff(path + extent, old, new), "diff"
        case _:
            text, language = json.dumps(call.arguments, ensure_ascii=False, indent=2), "json"
    return "".join(map(_visible, redact(text))), language


def _diff(heading: str, old: str, new: str) -> str:
    hunks = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:]
    return "\n".join(["--- " + heading.replace("\n", "\\n"), *hunks])


def _visible(character: str) -> str:
    """Control and direction characters could make a command read as another."""
    hidden = character not in "\n\t" and unicodedata.category(character) in ("Cc", "Cf")
    return character.encode("unicode_escape").decode() if hidden else character


def approval_body(call: ToolUse, reason: Text) -> list[Json]:
    text, language = action_text(call)
    body = [kit.markdown(reason), kit.code_block(text[:SHOWN_CHARACTERS], language)]
    if len(text) > SHOWN_CHARACTERS:
        body.append(kit.markdown(texts.CUT_SHORT))
    if MASK in text:
        body.append(kit.note(texts.MASKED))
    if folder := call.arguments.get("workdir"):
        body.append(kit.note(texts.IN_FOLDER(path=clip(str(folder), 300))))
    if call.arguments.get("sandbox_permissions") == "danger-full-access":
        body.append(kit.markdown(texts.LEAVES_SANDBOX))
    return body


def approval_controls(line: str, admin_only: bool, similar: str = "", task: bool = False) -> list[Json]:
    """`similar` is how the commands start that a wider grant would cover."""
    once = kit.button(texts.ALLOW_ONCE, f"{line} allow", "primary")
    hour = kit.button(texts.ALLOW_HOUR, f"{line} hour")
    elements = [kit.row(once, hour, kit.button(texts.REJECT, f"{line} reject", "danger"))]
    words = [texts.USUAL_VERDICTS]
    if similar:
        elements.append(kit.button(texts.ALLOW_SIMILAR(start=similar), f"{line} similar"))
        words.append(texts.SIMILAR_VERDICT)
    if task:
        elements.append(kit.button(texts.ALLOW_TASK, f"{line} this task"))
        words.append(texts.TASK_VERDICT)
    hint = texts.TYPE_APPROVAL(words=join(" / ", words))
    return [*elements, kit.note(join(" ", [texts.ADMIN_ONLY, hint]) if admin_only else hint)]


def question_body(questions: Sequence[Question]) -> list[Json]:
    body = []
    room = 6000 // len(questions)
    for index, question in enumerate(questions):
        heading = _heading(questions, index, question.header[:100].strip())
        parts: list[Text | str] = [_HEADING(text=heading)] if heading else []
        parts += [clip(text, room // 3) for text in (question.text, question.detail) if text]
        each = max(20, room // 3 // max(1, len(question.options)))
        options = [
            join(" · ", filter(None, [_OPTION(number=number, label=clip(label.strip(), each)), clip(meaning, each)]))
            for number, (label, meaning) in enumerate(question.options, 1)
        ]
        body.append(kit.markdown(join("\n\n", [*parts, join("\n", options)])))
    return body


def _heading(questions: Sequence[Question], index: int, words: str) -> str:
    """A number ties a question to its fields. It is not translated, since a card holds translated text three times."""
    return f"Q{index + 1} {words}".strip() if len(questions) > 1 else words


def question_controls(questions: Sequence[Question], line: str) -> list[Json]:
    """A form's fields are `choice<n>` (option numbers) and `text<n>`, for question `n`."""
    first, several = questions[0], len(questions) > 1
    as_buttons = not several and not first.multiple and len(first.options) <= _BUTTON_OPTIONS
    buttons = [kit.button(label, f"{line} #{number}") for number, (label, _) in enumerate(first.options, 1)]
    fields = []
    for index, question in enumerate(questions):
        if several:
            fields.append(kit.note(verbatim(_heading(questions, index, clip(question.header or question.text, 60)))))
        if question.options and not as_buttons:
            options = [(label, str(number)) for number, (label, _) in enumerate(question.options, 1)]
            fields.append(kit.select(f"choice{index}", texts.CHOOSE, options, multiple=question.multiple))
        fields.append(kit.text_input(f"text{index}", texts.OWN_ANSWER if question.options else texts.ANSWER))
    above = [kit.rule()] if several else [kit.row(*buttons)] if as_buttons and buttons else []
    hint = texts.TYPE_ANSWERS if several else texts.TYPE_ANSWER if first.options else texts.TYPE_WORDS
    return [*above, kit.form(fields, texts.SUBMIT, line), kit.note(hint)]


def plan_controls(line: str) -> list[Json]:
    return [
        kit.button(texts.APPROVE_PLAN, f"{line} approve", "primary"),
        kit.form([kit.text_input("text0", texts.FEEDBACK)], texts.SEND_FEEDBACK, line, "default"),
        kit.note(texts.TYPE_PLAN),
    ]


def settled(body: Sequence[Json], verdict: Text, person_id: str = "") -> Card:
    """It folds up, since the run's answer goes on in the card above it."""
    outcome = kit.row(kit.markdown(verdict), kit.person(person_id)) if person_id else kit.markdown(verdict)
    return kit.card(outcome, *_folded(body), summary=verdict)


def expired(body: Sequence[Json] = ()) -> Card:
    return kit.card(kit.markdown(texts.EXPIRED), *_folded(body), title=texts.EXPIRED_TITLE, colour="grey")


def over() -> Card:
    return kit.card(kit.markdown(texts.OVER), summary=texts.OVER)


def _folded(body: Sequence[Json]) -> list[Json]:
    return [kit.panel(texts.WHAT_WAS_ASKED, *body)] if body else []
