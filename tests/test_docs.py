"""The docs stay true to the code."""

import re

import pytest
from reference import PAGES, ROOT

from dsh_lark.config.settings import PREFIX, Settings

DOCUMENTS = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert (ROOT / name).read_text("utf-8") == PAGES[name](), "run tests/reference.py"


def test_links_and_setting_names_exist():
    for document in DOCUMENTS:
        text = document.read_text("utf-8")
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
            assert (document.parent / target).exists(), f"{document.name} links to {target}"
        for name in re.findall(rf"{PREFIX}([A-Z_]+[A-Z])\b", text):
            assert name.lower() in Settings.model_fields, f"{document.name} names {name}"
