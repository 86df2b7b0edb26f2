"""Turns the platform's events and fetched messages into ours, and our answer to a click into the platform's."""

import importlib
import json
import logging
import re
from functools import cache
from types import ModuleType

from dsh_lark.cards import kit
from dsh_lark.core.chat import Attachment, Card, Click, Json, Message, Recall, Scope
from dsh_lark.core.redact import redact
from dsh_lark.core.text import Locale, Text

UNREADABLE = "unreadable"
_PLACEHOLDER = re.compile(r"(@?@_user_\d+)( ?)")
_ONLY_A_RESOURCE = {"image", "file", "folder", "audio", "media", "sticker", "merge_forward"}


@cache
def vendor(module: str) -> ModuleType:
    """Imports a part of lark-channel-sdk. That takes a third of a second, so it waits until we are connected."""
    imported = importlib.import_module(f"lark_channel.{module}")
    logging.getLogger("Lark").handlers.clear()  # It writes to stdout, past our redaction.
    return imported


def parse(envelope: Json, bot_id: str) -> Message | Click | Recall | None:
    """Converts a platform event. None for one that the bot ignores."""
    event = envelope.get("event") or {}
    match envelope.get("header", {}).get("event_type"):
        case "im.message.receive_v1" if event["sender"].get("sender_type") == "user":
            raw = event["message"]
            sender = event["sender"]["sender_id"].get("open_id") or ""
            return _message(raw, raw["message_type"], raw.get("content", ""), sender, raw["chat_type"] != "p2p", bot_id)
        case "im.message.recalled_v1":
            return Recall(event["message_id"])
        case "card.action.trigger":
            action, context = event["action"], event["context"]
            value = action["value"] if isinstance(action.get("value"), dict) else {}
            return Click(
                sender=event.get("operator", {}).get("open_id") or "",
                chat_id=context["open_chat_id"],
                message_id=context["open_message_id"],
                line=str(value.get("line", "")),
                scope=Scope.parse(str(value.get("scope", ""))),
                form=action.get("form_value") or {},
                created_at=float(envelope["header"].get("create_time") or "inf") / 1e6,
                id=envelope["header"]["event_id"],
            )
    return None


def fetched(item: Json, is_group: bool, bot_id: str) -> Message:
    """An item from the message API, whose shape differs from an event's. An app's message has no sender."""
    sender = item["sender"]["id"] if item["sender"].get("sender_type") == "user" else ""
    return _message(item, item["msg_type"], item.get("body", {}).get("content", ""), sender, is_group, bot_id)


def _message(raw: Json, kind: str, content: str, sender: str, is_group: bool, bot_id: str) -> Message:
    people = {}
    for mention in raw.get("mentions") or ():
        open_id = mention["id"] if isinstance(mention["id"], str) else mention["id"].get("open_id", "")
        people[mention["key"]] = (open_id, mention.get("name", ""))

    def named(found: re.Match[str]) -> str:
        key = "@" + found[1].lstrip("@")
        if key not in people:
            return found[0]
        return "" if people[key][0] == bot_id else f"@{people[key][1]}{found[2]}"

    try:
        text, attachments = _content(kind, content)
    except (ValueError, TypeError, AttributeError, RecursionError):
        kind, text, attachments = UNREADABLE, "", ()
    return Message(
        id=raw["message_id"],
        chat_id=raw.get("chat_id", ""),
        sender=sender,
        text=_PLACEHOLDER.sub(named, text).replace("\r\n", "\n").strip().encode(errors="replace").decode(),
        created_at=int(raw["create_time"]) / 1000,
        is_group=is_group,
        thread_id=raw.get("thread_id") or "",
        parent_id=raw.get("parent_id") or "",
        kind=kind,
        mentions_bot=any(open_id == bot_id for open_id, _ in people.values()),
        mentions={open_id: name for open_id, name in people.values() if open_id != bot_id},
        attachments=attachments,
    )


def _content(kind: str, content: str) -> tuple[str, tuple[Attachment, ...]]:
    if kind == "interactive":
        return "\n".join(_card_text(json.loads(content))) if content.startswith("{") else "", ()
    if kind == "post":
        # The SDK writes a mention as a name, where we need the placeholder to tell the bot's own apart.
        content = json.dumps(json.loads(content or "{}", object_hook=_without_name))
    normalize = vendor("channel.normalize")
    text, resources = normalize.flatten(normalize.parse_message_content(kind, content))
    attachments = {item.file_key: Attachment(item.type, item.file_key, item.file_name or "") for item in resources}
    return "" if kind in _ONLY_A_RESOURCE else text, tuple(attachments.values())


def _without_name(node: Json) -> Json:
    is_placeholder = node.get("tag") == "at" and str(node.get("user_id")).startswith("@_user_")
    return {**node, "user_name": ""} if is_placeholder else node


def _card_text(node: object) -> list[str]:
    if isinstance(node, list):
        return [text for child in node for text in _card_text(child)]
    if not isinstance(node, dict):
        return []
    own = [value for key, value in node.items() if key in ("title", "content", "text") and isinstance(value, str)]
    return [*filter(None, own), *_card_text([value for key, value in node.items() if key != "config"])]


def click_answer(click: Click, reply: Text | Card | None, locale: Locale) -> Json:
    if isinstance(reply, Text):
        zh, en = redact(reply.plain("zh")), redact(reply.plain("en"))
        return {"toast": {"type": "info", "content": zh if locale == "zh" else en, "i18n": {"zh_cn": zh, "en_us": en}}}
    return {"card": {"type": "raw", "data": kit.addressed(reply, click.scope, locale)}} if reply else {}
