"""Reads a setting's value as people type it: in any quotes, with any separator, and with `~` or variables."""

import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from dsh_lark.config import texts
from dsh_lark.core.text import UserError

TYPOGRAPHIC_QUOTES = "“”„‘’＂＇「」『』«»"
_QUOTES = f"\"'`{TYPOGRAPHIC_QUOTES}"
_EDGES = " \t\r\n\xa0\u3000\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
_REFERENCE = re.compile(
    r"\$\{(\w+)\}|(?:^|(?<=[\s:;,=]))(?:\$(?:env:)?([A-Za-z_]\w*)|%([A-Za-z_]\w*)%)(?=[/\\\s:;,]|$)", re.ASCII
)
_BEFORE_PATH, _ROOT = (r"\s", r"[A-Za-z]:[/\\]") if os.name == "nt" else (r"[\s:]", "/")
_BETWEEN_PATHS = re.compile(rf"[,，、;；]|{_BEFORE_PATH}(?=[{_QUOTES}]?(?:{_ROOT}|[$%]|[~～〜][/\\／]))")


def unquoted(typed: str) -> str:
    """Without the quotes around it, or the invisible characters that come with copying."""
    value = typed.strip(_EDGES)
    return value[1:-1].strip(_EDGES) if len(value) > 1 and value[0] in _QUOTES and value[-1] in _QUOTES else value


def expanded(value: str, variables: Mapping[str, str]) -> str:
    """Fills in the variables that are set. `$NAME` counts only as a whole word, so a secret keeps its `$`."""
    known = {"HOME": os.path.expanduser("~"), **variables}  # noqa: PTH111
    return _REFERENCE.sub(lambda found: known.get(found[1] or found[2] or found[3]) or found[0], value)


def words(typed: str) -> list[str]:
    return re.findall(rf"[^{_EDGES}{_QUOTES},;、]+", unicodedata.normalize("NFKC", typed))


def ids(typed: str) -> list[str]:
    return words(re.sub(r"[\[\]【】]", " ", typed))


def paths(typed: str) -> list[str]:
    """A space or colon parts two paths only where a full path follows, since a name may hold one."""
    listed = typed[1:-1] if typed.startswith("[") and typed.endswith("]") else typed
    return [path for part in _BETWEEN_PATHS.split(listed) if (path := part.strip(_EDGES + _QUOTES))]


def path(typed: str) -> Path:
    """Not yet resolved. A folder that exists under the very name that was typed is taken as it is."""
    if os.path.isabs(typed) and os.path.exists(typed):  # noqa: PTH110, PTH117
        return Path(typed)
    value = expanded(re.sub("^[～〜]", "~", unquoted(typed)).replace("／", "/"), os.environ)
    if unset := _REFERENCE.search(value):
        raise UserError(texts.UNSET_VARIABLE(name=unset[0]))
    try:
        return Path(value if os.name == "nt" else value.replace("\\ ", " ")).expanduser()
    except RuntimeError:
        raise UserError(texts.NO_SUCH_HOME) from None
