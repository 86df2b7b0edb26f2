"""The demo page's drawing of cards."""

from html.parser import HTMLParser

from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_lark.cards import kit
from dsh_lark.core.text import Text, verbatim
from dsh_lark.demo.drawing import Drawing
from dsh_lark.demo.platform.world import World

BREAKERS = ["<script>", "</div>", '"', "'", " onclick=x ", "&lt;", "&#60;", "![a](b)", "`", "**", "\n", "\n```", "字"]


def drawn(card, locale="en"):
    """Its elements, each with its attributes, and its text."""
    elements, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: elements.append((name, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(Drawing(World(), locale).card(card))
    return elements, "".join(texts)


def every_piece(words):
    text, options = verbatim(words), [(words, words)]
    fields = [
        kit.text_input("plain", text, default=words),
        kit.text_input("secret", text, password=True),
        kit.select("one", text, options),
        kit.select("many", text, options, multiple=True),
    ]
    bars = {"type": "bar", "data": {"values": [{"x": words, "y": 1200}]}, "xField": "x", "yField": "y"}
    return kit.card(
        kit.panel(text, kit.markdown(text), kit.note(text), kit.code_block(words, "diff"), kit.page(words)),
        kit.row(kit.button(words, words), kit.link_button(words, f"https://example.invalid/{words}")),
        kit.form(fields, text, words),
        kit.rule(),
        kit.person(words),
        {"tag": "chart", "chart_spec": bars},
        title=text,
    )


def test_every_piece_is_drawn():
    elements, text = drawn(every_piece("word"))
    assert {name for name, _ in elements} >= {"h2", "details", "pre", "button", "a", "form", "select", "hr", "progress"}
    assert [found["type"] for name, found in elements if name == "input"] == ["text", "password", "checkbox"]
    assert "1,200" in text and not any(found.get("class") == "unknown" for _, found in elements)


def test_the_reader_chooses_the_language():
    card = kit.card(kit.markdown(Text("你好", "Hello")))
    assert [drawn(card, locale)[1].strip() for locale in ("zh", "en")] == ["你好", "Hello"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(BREAKERS), min_size=1, max_size=8).map("".join))
def test_no_text_becomes_an_element_or_an_attribute(words):
    elements, _ = drawn(every_piece(words))
    assert not [name for name, found in elements if name in ("script", "img") or "onclick" in found]
    assert [found["data-line"] for name, found in elements if name == "button"] == [words, words]
