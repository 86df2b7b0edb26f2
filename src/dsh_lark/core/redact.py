"""Masks secrets in everything that leaves the process."""

import re

from dsh_lark.core.text import clip

MASK = "[redacted]"
_SHORTEST_SECRET = 8
_SHORTEST_HELD_PREFIX = 3
_PREFIXES = r"(?<![A-Za-z0-9_])(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|AKIA|t-g\d|eyJ)"
_SHAPES = re.compile(
    rf"{_PREFIXES}[A-Za-z0-9_-]{{16,}}(?:\.[A-Za-z0-9_-]{{8,}})*"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:[\s-]|\\n)*[A-Za-z0-9+/=]{16,}+)+"
    r"(?:[\s\\A-Za-z0-9+/=-]{0,24}-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
    r"|(?:(?<=Bearer )|(?<=access_key=)|(?<=ticket=)|(?<=[?&]token=))[A-Za-z0-9._~+/%-]{16,}"
)
_URL_PASSWORD = re.compile(r"(://[^/\s:@]{0,200}:)[\w%.~!*+=^#-]{1,200}(?=@)")
_UNFINISHED_SHAPE = re.compile(rf"{_PREFIXES}[A-Za-z0-9_-]{{0,16}}\Z")

_known: list[str] = []


def remember(secret: str) -> None:
    """Masks this value from now on, throughout the process."""
    if len(secret) >= _SHORTEST_SECRET and secret not in _known:
        _known[:] = sorted([*_known, secret], key=len, reverse=True)


def redact(text: str) -> str:
    for secret in _known:
        text = text.replace(secret, MASK)
    return _URL_PASSWORD.sub(rf"\1{MASK}", _SHAPES.sub(MASK, text))


def redact_unfinished(text: str) -> str:
    """Also holds back an ending that the next delta may complete into a secret."""
    text = redact(text)
    end = len(text)
    if shape := _UNFINISHED_SHAPE.search(text, max(0, end - 40)):
        end = shape.start()
    for secret in _known:
        for length in range(len(secret) - 1, _SHORTEST_HELD_PREFIX - 1, -1):
            if text.endswith(secret[:length]):
                end = min(end, len(text) - length)
                break
    return text[:end]


def one_line(text: str, limit: int) -> str:
    """A text's start, for a list or a title. It is masked before the cut, which could leave half of a secret."""
    return clip(" ".join(redact(text[: limit + 2000]).split()), limit)
