"""The app's required permissions, and the features that need the optional ones."""

from dsh_lark.core.text import Text
from dsh_lark.lark import texts
from dsh_lark.lark.api import Api

REQUIRED_SCOPES = (
    "im:message.p2p_msg:readonly",
    "im:message.group_at_msg:readonly",
    "im:message:send_as_bot",
    "im:message:readonly",
    "im:resource",
    "cardkit:card:write",
)
OPTIONAL_SCOPES: dict[str, Text] = {
    "im:message.group_msg": texts.WITHOUT_GROUP_MESSAGES,
    "im:chat:read": texts.WITHOUT_CHAT_INFO,
    "im:chat.members:read": texts.WITHOUT_MEMBERS,
    "im:chat:create": texts.WITHOUT_NEW_CHATS,
    "application:app_slash_command:read": texts.WITHOUT_SLASH_PANEL,
    "application:app_slash_command:write": texts.WITHOUT_SLASH_PANEL,
    "application:application:self_manage": texts.WITHOUT_SELF_CHECK,
}
EVENTS = ("im.message.receive_v1", "im.message.recalled_v1")
CARD_CALLBACK = "card.action.trigger"


async def granted_scopes(api: Api) -> set[str]:
    listed = (await api.call("GET /application/v6/scopes", insist=False)).get("scopes") or ()
    return {scope["scope_name"] for scope in listed if scope.get("grant_status") == 1}


async def has_card_callback(api: Api, app_id: str) -> bool:
    route = "GET /application/v6/applications/{}"
    app = (await api.call(route, app_id, query={"lang": "en_us"}, insist=False)).get("app") or {}
    return CARD_CALLBACK in ((app.get("callback_info") or {}).get("subscribed_callbacks") or ())
