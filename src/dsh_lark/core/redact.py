"""Masks secrets in the text that leaves the process, and model keys in the text that people send."""

import threading
from collections.abc import Iterable, Iterator

from dsh_lark.core import secret_shapes
from dsh_lark.core.secret_shapes import Span
from dsh_lark.core.text import clip

MASK = "[redacted]"
_SHORTEST_SECRET = 8
_SHORTEST_HELD_PREFIX = 3
_KEPT_OF_A_SERIES = 4

_series: dict[str, list[str]] = {}
_known: frozenset[str] = frozenset()
_model_keys: frozenset[str] = frozenset()
_remembering = threading.Lock()


def remember(secret: str, series: str = "") -> None:
    """Masks this value throughout the process, unless it is an ordinary word.

    Tokens that replace one another name a `series`, of which only the latest few are kept.
    """
    global _known
    if len(secret) < _SHORTEST_SECRET or secret_shapes.is_ordinary(secret):
        return
    with _remembering:
        values = [*(value for value in _series.get(series, ()) if value != secret), secret]
        _series[series] = values[-_KEPT_OF_A_SERIES:] if series else values
        _known = frozenset().union(*_series.values())


def remember_model_key(key: str) -> None:
    """Also masks it in what people send, whatever its shape."""
    global _model_keys
    remember(key)
    with _remembering:
        _model_keys |= {key} & _known


def find_secrets(text: str) -> list[Span]:
    """In order of their starts."""
    return sorted([*_occurrences(_known, text), *secret_shapes.secrets(text)])


def redact(text: str) -> str:
    return _masked(text, find_secrets(text))


def without_model_keys(text: str) -> str:
    """Other secrets stay, since a person may mean the agent to work with them."""
    return _masked(text, sorted([*_occurrences(_model_keys, text), *secret_shapes.model_keys(text)]))


def holds_model_key(text: str) -> bool:
    """Or held one, before it was masked."""
    return MASK in without_model_keys(text)


def redact_unfinished(text: str) -> str:
    """Also holds back an ending that the next delta may complete into a secret."""
    text = redact(text)
    end = secret_shapes.unfinished_from(text)
    for secret in _known:
        for length in range(len(secret) - 1, _SHORTEST_HELD_PREFIX - 1, -1):
            if text.endswith(secret[:length]):
                end = min(end, len(text) - length)
                break
    return text[:end]


def one_line(text: str, limit: int) -> str:
    """A text's start, for a list or a title. It is masked before the cut, which could leave half of a secret."""
    return clip(" ".join(redact(text[: limit + 2000]).split()), limit)


def _occurrences(values: Iterable[str], text: str) -> Iterator[Span]:
    for value in values:
        end = 0
        while (start := text.find(value, end)) >= 0:
            yield start, (end := start + len(value))


def _masked(text: str, spans: Iterable[Span]) -> str:
    parts, position = [], 0
    for start, end in spans:
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*parts, text[position:]])
