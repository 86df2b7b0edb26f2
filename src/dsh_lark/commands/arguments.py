"""Reads typed arguments against a command's declaration."""

from difflib import get_close_matches

from dsh_lark.commands import messages
from dsh_lark.commands.record import Command
from dsh_lark.core.text import Text, UserError, clip, fold, join

_LONGEST_NUMBER = 9


def parse(command: Command, rest: str) -> list[str]:
    values = []
    for slot in command.arguments.split():
        word, remainder = [*rest.split(maxsplit=1), "", ""][:2]
        name = slot[1:-1]
        if name.endswith("…"):
            word, remainder = rest.strip(), ""
        if not word and slot.startswith("<"):
            raise misuse(command, messages.MISSING(name=slot))
        is_choice = "|" in name or name == "N"
        values.append(_choice(command, word, name.split("|")) if word and is_choice else word)
        rest = remainder
    if rest.strip():
        raise misuse(command, messages.SURPLUS(text=clip(rest.strip(), 40)))
    return values


def misuse(command: Command, problem: Text) -> UserError:
    return UserError(join("\n", [problem, messages.USAGE(usage=command.usage, help=command.help)]))


def _choice(command: Command, word: str, choices: list[str]) -> str:
    typed = fold(word[:100])
    number = typed.removeprefix("#")
    if "N" in choices and number.isdecimal() and len(number) <= _LONGEST_NUMBER:
        return str(int(number))
    if typed in choices:
        return typed
    nearest = get_close_matches(typed, choices, 1, 0.5)
    hint = [messages.DID_YOU_MEAN(match=nearest[0])] if nearest else []
    raise misuse(command, join(" ", [messages.NOT_A_CHOICE(text=clip(word, 40)), *hint]))
