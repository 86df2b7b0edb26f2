"""Reads typed arguments against a command's declaration."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from dsh_lark.core.redact import redact
from dsh_lark.core.text import Text, UserError, clip, fold, is_flourish, join
from dsh_lark.extension import texts
from dsh_lark.extension.command import Command

_LONGEST_NUMBER = 9
_LONGEST_WITH_OPTIONS = 6000
CLOSING_MARKS = "。！？，.!?,"
# Phone keyboards curl quotes, often the wrong way round, and join two hyphens into a long dash.
_QUOTED = r"""["“”„＂].*?["“”＂]|['‘’＇].*?['‘’＇]|「.*?」|`.*?`"""
_TOKEN = re.compile(
    rf"(?:[-－]{{2}}|[—–−―]{{1,2}})(?P<option>[A-Za-zＡ-Ｚａ-ｚ][A-Za-zＡ-Ｚａ-ｚ-]*)[=＝]?|(?P<quoted>{_QUOTED})(?!\S)|\S+",
    re.DOTALL,
)


def parse(command: Command, rest: str) -> tuple[list[str], dict[str, str]]:
    """The arguments and the options. An option's value runs up to the next option, so it rarely needs quotes."""
    if not command.options:
        return _positional(command, rest), {}
    if len(rest) > _LONGEST_WITH_OPTIONS:
        raise misuse(command, texts.TOO_LONG(limit=f"{_LONGEST_WITH_OPTIONS:,}"))
    takes_value = {option.split()[0][2:]: " " in option for option in command.options}
    marks = [token for token in _TOKEN.finditer(rest) if token["option"]]
    ends = [*(mark.start() for mark in marks), len(rest)]
    options: dict[str, str] = {}
    for mark, end in zip(marks, ends[1:], strict=True):
        name, value = fold(mark["option"]), rest[mark.end() : end].strip()
        if name not in takes_value:
            raise _not_a_choice(command, f"--{name}", [f"--{known}" for known in takes_value])
        if name in options:
            raise misuse(command, texts.TWICE(name=f"--{name}"))
        if takes_value[name] and not value:
            raise misuse(command, texts.NO_VALUE(name=f"--{name}"))
        if value and not takes_value[name]:
            raise misuse(command, texts.SURPLUS(text=_repeated(command, value)))
        options[name] = unquote(value)
    return [unquote(value) for value in _positional(command, rest[: ends[0]])], options


def unquote(text: str) -> str:
    token = _TOKEN.match(text)
    is_quoted = token and token.end() == len(text) and token["quoted"]
    return text[1:-1].strip() if is_quoted else text


def listed(text: str) -> list[str]:
    """The items of a list, however they are separated or quoted."""
    return list(dict.fromkeys(re.findall(r"""[^\s,，、;；"'“”‘’`]+""", text)))


def suggestion(typed: str, known: Iterable[str]) -> Text | str:
    """A sentence to append, if something known is close."""
    nearest = get_close_matches(typed, list(known), 1, 0.5)
    return join("", [" ", texts.DID_YOU_MEAN(match=nearest[0])]) if nearest else ""


def _positional(command: Command, rest: str) -> list[str]:
    values = []
    for slot in command.arguments.split():
        word, remainder = [*rest.split(maxsplit=1), "", ""][:2]
        name = slot[1:-1]
        if name.endswith("…"):
            word, remainder = rest.strip(), ""
        elif "|" in name or name in ("N", "code"):
            word = "" if is_flourish(rest) else word.rstrip(CLOSING_MARKS) or word
        else:
            word = word.rstrip("。！？")
        if not word and slot.startswith("<"):
            raise misuse(command, texts.MISSING(name=slot))
        is_choice = "|" in name or name == "N"
        values.append(_choice(command, word, name.split("|")) if word and is_choice else word)
        rest = remainder
    if not is_flourish(rest.strip()):
        raise misuse(command, texts.SURPLUS(text=_repeated(command, rest.strip())))
    return values


def misuse(command: Command, problem: Text) -> UserError:
    return UserError(join("\n", [problem, texts.USAGE(usage=command.usage, help=command.help)]))


def _choice(command: Command, word: str, choices: list[str]) -> str:
    typed = fold(word[:100])
    number = typed.removeprefix("#")
    if "N" in choices and number.isdecimal() and len(number) <= _LONGEST_NUMBER:
        return str(int(number))
    if typed in choices:
        return typed
    raise _not_a_choice(command, word, choices)


def _not_a_choice(command: Command, word: str, choices: list[str]) -> UserError:
    problem = texts.NOT_A_CHOICE(text=_repeated(command, word))
    return misuse(command, join("", [problem, suggestion(fold(word[:100]), choices)]))


def _repeated(command: Command, typed: str) -> str:
    return "…" if command.secret else clip(redact(typed[:400]), 40)
