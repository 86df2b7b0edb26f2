"""Creating an app by QR code. Only `setup` imports this: lark-oapi costs two seconds and 170 MB."""

from collections.abc import Callable
from dataclasses import dataclass

from dsh_lark.config.settings import Settings, Tenant
from dsh_lark.core.text import UserError
from dsh_lark.lark import permissions, texts

_ACCOUNTS = {"feishu": "https://accounts.feishu.cn", "lark": "https://accounts.larksuite.com"}


@dataclass(frozen=True, slots=True)
class Registered:
    app_id: str
    secret: str
    tenant: Tenant
    scanner: str


def register(settings: Settings, show_link: Callable[[str], None]) -> Registered:
    """Creates an app. Blocks until somebody scans the QR code, or it expires."""
    from lark_oapi.scene.registration import register_app

    addons = {
        # The preset would add some thirty scopes that we never use, access to documents among them.
        "preset": False,
        "scopes": {"tenant": [*permissions.REQUIRED_SCOPES, *permissions.OPTIONAL_SCOPES]},
        "events": {"items": {"tenant": list(permissions.EVENTS)}},
        "callbacks": {"items": [permissions.CARD_CALLBACK]},
    }
    try:
        result = register_app(
            on_qr_code=lambda code: show_link(code["url"]),
            source="dsh-lark",
            domain=settings.accounts_url or _ACCOUNTS[settings.tenant],
            lark_domain=settings.accounts_url or _ACCOUNTS["lark"],
            app_preset={"name": "dsh-lark"},
            addons=addons,
        )
    except Exception as error:  # The SDK lets its HTTP library's errors through.
        raise UserError(texts.REGISTRATION_FAILED(detail=error)) from error
    scanner = result.get("user_info", {})
    tenant: Tenant = "lark" if scanner.get("tenant_brand", settings.tenant) == "lark" else "feishu"
    return Registered(result["client_id"], result["client_secret"], tenant, scanner.get("open_id", ""))
