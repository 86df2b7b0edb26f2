"""Makes untrusted text inert in card Markdown, where a tag can mention people and an image URL rejects the card."""

import re

from dsh_lark.core.redact import redact

_SPECIAL = re.compile(r"[<>&*_`~\[\]()!#|\\:]|^[-+=]|(?<=\d)\.(?= )", re.MULTILINE)
_MENTION_TAG = re.compile(r"<(?=\s*(?:at|person)\b)", re.IGNORECASE)
_LONG_RUN = re.compile(r"`{31}(?=`)")
_INLINE = re.compile(
    r"(?P<escaped>\\[!-/:-@\[-`{-~])"
    r"|(?P<span>(?<!`)(?P<ticks>`{1,2})(?!`)[^\n]*?(?<!`)(?P=ticks)(?!`))"
    r"|!?\[(?P<label>[^\[\]\n`\\]{0,300})\]\((?P<target>[^\s()`]{1,1500})\)"
    r"|<(?P<auto>https?://[!#-'*-;=?-Z^_a-z~]+)>"
    r"|(?P<bare>https?://[!#-'*-;=?-Z^_a-z~]+)(?=[^\x00-\x7f])"
    r"|(?P<special>[<`]|~{3,}|!(?=\[)|\](?=[(:])|&(?=[A-Za-z#])|:(?=[A-Za-z_]+:))"
)
_WEB_LINK = re.compile(r"https?://[!#-'*-;=?-Z^_a-z~]+\Z")
_SPAN_TROUBLE = re.compile(r"[<\[]")


def _entities(text: str) -> str:
    return "".join(f"&#{ord(character)};" for character in text)


def literal(text: str) -> str:
    """Shows the text as it is."""
    return _SPECIAL.sub(lambda found: _entities(found[0]), redact(text))


def without_mentions(text: str) -> str:
    """For places where entities are not decoded: a zero-width space breaks the tag."""
    return _MENTION_TAG.sub("<\u200b", text)


def code(text: str) -> str:
    """Not for a table's cell, which a `|` would split."""
    text = redact(text)
    return literal(text) if "`" in text or not text.isprintable() or not text.strip() else f"`{without_mentions(text)}`"


def quote(value: str, spec: str) -> str:
    """A spec such as `@1700000000000,date_num,time` is a time in milliseconds, and the platform's formats for it."""
    if spec.startswith("@"):
        at, *formats = spec[1:].split(",")
        return " ".join(f"<local_datetime millisecond='{at}' format_type='{one}'></local_datetime>" for one in formats)
    return code(value) if spec == "code" else literal(value)


def fence_parts(body: str, language: str = "") -> tuple[str, str, str]:
    """An opening line, a body that cannot close it, and a closing line."""
    body = _LONG_RUN.sub("\\g<0>\u200b", body)
    ticks = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    name = re.match(r"[A-Za-z0-9+#-]{0,20}", language.strip())
    return f"{ticks}{name[0] if name else ''}\n", body, ticks


def fence(body: str, language: str = "") -> str:
    opening, body, closing = fence_parts(redact(body), language)
    return f"{opening}{body.removesuffix(chr(10))}\n{closing}"


def prose(line: str) -> str:
    """Keeps a line's emphasis, code and web links, and turns everything else into text."""
    return _INLINE.sub(_inert, line)


def _inert(found: re.Match[str]) -> str:
    if escaped := found["escaped"]:
        return _entities(escaped[1])
    if span := found["span"]:
        # A table splits its cells before it reads code spans, which would expose what is inside this one.
        return literal(span.strip("`")) if "|" in span and _SPAN_TROUBLE.search(span) else without_mentions(span)
    if address := found["auto"] or found["bare"]:
        return f"[{literal(address)}]({address})"
    if target := found["target"]:
        label = prose(found["label"])
        return f"[{label or literal(target)}]({target})" if _WEB_LINK.match(target) else f"{label} ({literal(target)})"
    return _entities(found["special"])
