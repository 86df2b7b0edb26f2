"""What the platform refuses in a card."""

import json
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from dsh_lark.core.chat import Card, Json

_BOX = "padding direction horizontal_spacing vertical_spacing horizontal_align vertical_align"
_CONTROL = "name disabled confirm behaviors width"
_PROPERTIES = {
    tag: {"tag", "margin", "element_id", *names.split()}
    for tag, names in {
        "plain_text": "content i18n_content text_size text_color text_align lines",
        "markdown": "content i18n_content text_size text_align icon",
        "standard_icon": "token color size",
        "hr": "",
        "div": "text icon width",
        "img": "img_key alt title preview scale_type size",
        "person": "user_id size show_avatar show_name style",
        "collapsible_panel": f"{_BOX} expanded header border background_color elements",
        "column_set": "columns flex_mode background_style horizontal_spacing horizontal_align action",
        "column": f"{_BOX} width weight background_style elements",
        "form": f"{_BOX} name elements",
        "button": f"{_CONTROL} text type size icon disabled_tips hover_tips form_action_type",
        "input": f"{_CONTROL} required placeholder default_value label label_position "
        "input_type rows auto_resize max_rows max_length",
        "select_static": f"{_CONTROL} required options initial_option initial_index placeholder type",
        "multi_select_static": f"{_CONTROL} required options selected_values placeholder type",
        "checker": f"{_CONTROL} checked text checked_style overall_checkable button_area",
        "table": "columns rows page_size row_height header_style freeze_first_column",
        "chart": "chart_spec aspect_ratio color_theme preview height",
    }.items()
}
_CONFIG = {
    *("streaming_mode", "streaming_config", "update_multi", "enable_forward", "enable_forward_interaction"),
    *("summary", "locales", "use_custom_translation", "width_mode", "style"),
}
_CONTAINERS = {"collapsible_panel", "column_set", "form"}
_INTERACTIVE = {"button", "input", "select_static", "multi_select_static", "checker"}
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("html_block")
_MARKDOWN.validateLink = lambda _url: True  # type: ignore[method-assign, assignment]


class Refusal(Exception):
    def __init__(self, code: int, message: str, status: int = 400, headers: dict[str, str] | None = None) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message, self.status, self.headers = code, message, status, headers


def walk(node: object, parents: tuple[str, ...] = ()) -> Iterator[tuple[Json, tuple[str, ...]]]:
    """Every component, with the tags of those around it."""
    if isinstance(node, list):
        for child in node:
            yield from walk(child, parents)
    elif isinstance(node, dict):
        if "tag" in node:
            yield node, parents
            parents = (*parents, node["tag"])
        children = [value for key, value in node.items() if key not in ("behaviors", "chart_spec", "rows")]
        yield from walk(children, parents)


def check_card(card: Card) -> None:
    if card.get("schema") != "2.0":
        raise Refusal(300303, "only schema 2.0 is supported")
    if unknown := (card.keys() - {"schema", "config", "header", "body"}) | (card.get("config", {}).keys() - _CONFIG):
        raise Refusal(200621, f"unknown property {unknown}")
    if card.get("config", {}).get("update_multi") is False:
        raise Refusal(300302, "update_multi is false")
    if len(json.dumps(card, ensure_ascii=False, separators=(",", ":")).encode()) > 30_000:
        raise Refusal(200860, "card over max size")
    if not card.get("body", {}).get("elements"):
        raise Refusal(300307, "the card is empty")
    components = list(walk(card))
    if len(components) > 200:
        raise Refusal(300305, "element exceeds the limit")
    for key in ("element_id", "name"):
        values = [node[key] for node, _ in components if key in node]
        if len(values) != len(set(values)):
            raise Refusal(300301, f"duplicate {key}")
    if sum(_check_component(node, parents) for node, parents in components) > 3:
        raise Refusal(11310, "card table number over limit")


def live_tags(markdown: str) -> list[str]:
    """The tags that the platform would act on."""
    children = [child for token in _MARKDOWN.parse(markdown) for child in token.children or ()]
    return [child.content for child in children if child.type == "html_inline"]


def _check_component(node: Json, parents: tuple[str, ...]) -> int:
    """Validates a component. Returns how many tables it holds."""
    tag = node["tag"]
    if tag not in _PROPERTIES:
        raise Refusal(200861, f"unsupported tag {tag}")
    if unknown := node.keys() - _PROPERTIES[tag]:
        raise Refusal(200621, f"unknown property {unknown} of {tag}")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,19}", node.get("element_id", "x")):
        raise Refusal(300301, "bad element_id")
    problems = {
        "nested too deep": sum(parent in _CONTAINERS for parent in parents) > 5,
        "body level only": tag in ("form", "table") and bool(parents),
        "only inside a form": tag == "multi_select_static" and "form" not in parents,
        "a form item needs a name": tag in _INTERACTIVE and "form" in parents and not node.get("name"),
        "no submit button": tag == "form"
        and not any(child.get("form_action_type") == "submit" for child, _ in walk(node)),
        "label too long": tag == "plain_text" and bool(_INTERACTIVE & set(parents)) and len(node["content"]) > 100,
        "max_length over 1000": node.get("max_length", 0) > 1000,
        "a value must be an object": any(
            not isinstance(item.get("value", {}), dict) for item in node.get("behaviors", ())
        ),
    }
    if problem := next((problem for problem, applies in problems.items() if applies), None):
        raise Refusal(200220, f"{tag}: {problem}")
    if tag == "markdown":
        return max(map(_check_markdown, {node["content"], *node.get("i18n_content", {}).values()}))
    return int(tag == "table")


def _check_markdown(text: str) -> int:
    tokens = _MARKDOWN.parse(text) if re.search(r"[\[<|]", text) else []
    for child in (child for token in tokens for child in token.children or ()):
        if child.type == "image" and not str(child.attrs["src"]).startswith("img_"):
            raise Refusal(200570, "card contains invalid image keys")
        if child.type == "link_open" and not str(child.attrs["href"]).startswith(("http://", "https://")):
            raise Refusal(200220, "a link must be http or https")
        if child.type == "html_inline" and re.match(r"<at\b(?!\s+id=ou_\w+>)", child.content):
            raise Refusal(100290, "there is an invalid user resource (at/person) in your card")
    return sum(token.type == "table_open" for token in tokens)
