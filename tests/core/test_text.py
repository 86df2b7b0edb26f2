"""Texts, and the masking of secrets in them."""

import pytest

from dsh_lark.core.redact import redact, redact_unfinished, remember
from dsh_lark.core.text import Text


def test_plain_text_drops_only_the_templates_backticks():
    text = Text("", "{inner} in {count:file|files}")
    inner = Text("", "`/diff` {value}")(value="`x`")
    assert text(inner=inner, count=1).plain("en") == "/diff `x` in 1 file"
    assert text(inner=inner, count=2).render("en") == "`/diff` `x` in 2 files"


@pytest.mark.parametrize("secret", ["known-secret-value-123", "sk-" + "a1" * 16, "ghp_" + "Z" * 36])
def test_no_prefix_of_a_streamed_secret_shows(secret):
    remember("known-secret-value-123")
    text = f"key={secret} end"
    assert redact(text) == "key=[redacted] end"
    for length in range(len(text)):
        assert secret[:5] not in redact_unfinished(text[:length])
