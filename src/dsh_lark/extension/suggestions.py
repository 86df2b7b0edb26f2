"""Tells a mistyped command from a sentence that starts with a slash, and finds what may have been meant."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from dsh_lark.core.text import fold
from dsh_lark.extension.command import Command

KEY_LIKE = re.compile(r"\bsk-[\w-]{8}|(?<![\w/])[A-Za-z0-9]{20}|[-—–]key\b", re.ASCII)
_ARGUMENTS = re.compile(r"[!-~]+(?: [!-~]+)?")
_DESTRUCTIVE = frozenset(
    "new reset undo redo discard merge push compact remove clean clear revoke cancel unbind".split()  # noqa: SIM905
)


def nearest(typed: str, known: Iterable[str]) -> str:
    """Empty if nothing is close. Swapped letters count as close also in a short word."""
    known = list(known)
    swapped = [word for word in known if sorted(word) == sorted(typed)]
    return next(iter(swapped or get_close_matches(typed, known, 1, 0.7)), "")


def is_mistyped(word: str, rest: str, words: Collection[str], secret_words: Collection[str]) -> bool:
    """Whether a line whose first `word` is unknown was meant as a command: "/densty compact", not "/login is slow"."""
    if not rest:
        return True
    meant, parts = nearest(word, words), rest.split(maxsplit=3)
    if KEY_LIKE.search(rest) and (meant in secret_words or len(parts) <= 2):
        return True
    # Not every key can be told by its shape.
    if meant in secret_words and fold(parts[0][:40]) in ("set", "add", "update"):
        return True
    return bool(meant and _ARGUMENTS.fullmatch(rest))


def is_destructive(command: Command) -> bool:
    """Such a command is never offered as a guess."""
    return not _DESTRUCTIVE.isdisjoint(command.name.split())
