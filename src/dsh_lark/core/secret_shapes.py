"""Tells a secret by its looks, from the words, ids and placeholders that resemble one."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_START = r"(?:(?<![A-Za-z0-9_])|(?<=\\[nrt]))"
_MODEL_KEYS = {
    "sk-": r"[\w-]{20,}",
    "AIza": r"[\w-]{35}",
    "(?:gsk_|hf_|xai-|pplx-)": r"[A-Za-z0-9]{32,}",
    "nvapi-": r"[\w-]{60,}",
    r"(?=[0-9a-f]{32}\.[A-Za-z0-9]{0,16}(?!\w))": r"[0-9a-f]{32}\.[A-Za-z0-9]{16}",  # Zhipu's have no prefix.
}
_TOKENS = {
    "gh[pousr]_": r"[A-Za-z0-9]{20,}",
    "(?:github_pat_|glpat-|xox[abprs]-)": r"[\w-]{20,}(?:\.[\w-]{8,})*",
    "AKIA": r"[A-Z0-9]{16}",
    r"t-g\d": r"[A-Za-z0-9]{16,}",
    r"(?<![\w-]-)eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{16,}",
}
_LABEL = r"(?:Bearer |access_key=|ticket=|[?&]token=)"
_URL_USER = r"://(?P<user>[^/\s:@]{0,200}+):"
_PASSWORD = r"[\w%.~!*+=^#-]"


def _prefixed(shapes: dict[str, str]) -> re.Pattern[str]:
    choices = "|".join(f"{prefix}({body})" for prefix, body in shapes.items())
    return re.compile(rf"{_START}(?:{choices})(?![A-Za-z0-9])", re.ASCII)


_MODEL_KEY, _TOKEN = _prefixed(_MODEL_KEYS), _prefixed(_MODEL_KEYS | _TOKENS)
_LABELLED = re.compile(rf"{_LABEL}([\w.~+/%-]{{16,}})", re.ASCII)
_URL_PASSWORD = re.compile(rf"{_URL_USER}(?P<password>{_PASSWORD}{{4,200}}+)@")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:[\s-]|\\n)*[A-Za-z0-9+/=]{16,}+)+"
    r"(?:[\s\\A-Za-z0-9+/=-]{0,24}-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
)
_BEGUN = re.compile(
    rf"(?:{_START}(?:{'|'.join(_MODEL_KEYS | _TOKENS)})|{_LABEL})[\w.~+/%-]*|{_URL_USER}{_PASSWORD}*", re.ASCII
)
_LONGEST_BEGUN = 4000

_BLANKS = re.compile(r"x{6,}|X{6,}|0{12,}|\*{3,}|\.{3,}")
_EXAMPLE = re.compile(r"EXAMPLE|^eyJ[\w-]*+\.{3}")
_PLACEHOLDER = re.compile(
    r"(?:(?:your|my|the|an?|some|test(?:ing)?|fake|dummy|example|sample|new|old|db|app|api|user|proxy|access|auth|secret|"
    r"pass(?:word|wd|phrase)?|pwd?|tiger|token|key|change|replace|me|it|goes|here|placeholder|redacted|x)[_-]?){1,6}",
    re.IGNORECASE,
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}", re.IGNORECASE)


def model_keys(text: str) -> Iterator[Span]:
    return _with_prefix(_MODEL_KEY, text)


def secrets(text: str) -> Iterator[Span]:
    """Model keys, tokens, private keys and passwords in URLs. They come in no order, and may overlap."""
    yield from _with_prefix(_TOKEN, text)
    yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    yield from (found.span(1) for found in _LABELLED.finditer(text) if _is_generated(found[1]))
    for found in _URL_PASSWORD.finditer(text):
        if found["password"] != found["user"] and not _is_placeholder(found["password"]):
            yield found.span("password")


def unfinished_from(text: str) -> int:
    """Where an ending begins that more text could make into a secret, or else the text's length."""
    begun = _BEGUN.finditer(text, max(0, len(text) - _LONGEST_BEGUN))
    return next((found.start() for found in begun if found.end() == len(text)), len(text))


def is_ordinary(value: str) -> bool:
    """Whether text would hold it by chance: it is a word or two, a number, a path or a placeholder."""
    is_words = all(_WORD.fullmatch(word) and not _UNSPEAKABLE.search(word) for word in re.split("[ ._-]", value))
    is_path = value.startswith(("/", "~/", "./")) and not _is_generated(value)
    return (
        (len(value) < 16 and is_words) or (len(value) < 12 and value.isdecimal()) or is_path or _is_placeholder(value)
    )


def _with_prefix(shapes: re.Pattern[str], text: str) -> Iterator[Span]:
    for found in shapes.finditer(text):
        body = next(filter(None, found.groups()))
        if found[0].startswith("AKIA"):  # Its 16 capitals can pass for a word.
            is_secret = not _is_placeholder(body)
        else:  # scikit-learn's HTML has ids of the form sk-<uuid>.
            is_secret = _is_generated(body) and not _UUID.fullmatch(body)
        if is_secret:
            yield found.span()


def _is_placeholder(value: str) -> bool:
    filled_in = _BLANKS.sub("", value)
    is_mostly_blank = len(filled_in) <= len(value) / 2
    return is_mostly_blank or bool(_EXAMPLE.search(value) or _PLACEHOLDER.fullmatch(value))


def _is_generated(value: str) -> bool:
    """A name is made of words. Generated text has a long unbroken run, or keeps changing between kinds of character."""
    if _is_placeholder(value):
        return False
    runs, pieces = re.findall("[A-Za-z0-9]+", value), _PIECE.findall(value)
    is_long = any(len(piece) >= 20 for piece in pieces) or re.search("[0-9a-f]{16}", value) or _UUID.search(value)
    changes = len(pieces) - len(runs)
    has_mixed_run = any(len(run) >= 16 and (len(run) >= 32 or len(re.findall(r"\d+", run)) > 1) for run in runs)
    return bool(is_long) or has_mixed_run or (changes >= 4 and sum(map(len, pieces)) < 3.5 * len(pieces))
