"""The checks that `setup` and `doctor` share."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal

from dsh_lark.cli import texts
from dsh_lark.config.settings import Settings
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.text import Text, join
from dsh_lark.dsh.sandbox import try_sandbox
from dsh_lark.dsh.texts import SANDBOX_UNKNOWN
from dsh_lark.lark import permissions
from dsh_lark.lark.api import Api

Status = Literal["ok", "warn", "fail"]
_MARKS = {"ok": "✓", "warn": "!", "fail": "✗"}


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    status: Status
    text: Text

    @property
    def line(self) -> Text:
        return join(" ", [_MARKS[self.status], self.text])


async def check_app(settings: Settings, secret: str) -> AsyncIterator[Finding]:
    """Checks the app, without a long connection. Raises `PlatformError` if the credentials do not work."""
    api = Api(settings, secret)
    async with api.http:
        await api.token()
        name = (await api.call("GET /bot/v3/info", insist=False))["bot"]["app_name"]
        yield Finding("credentials", "ok", texts.APP_OK(name=name, id=settings.app_id))
        try:
            yield _scopes(await permissions.granted_scopes(api))
        except PlatformError:
            yield Finding("scopes", "warn", texts.SCOPES_UNKNOWN)
        try:
            if await permissions.has_card_callback(api, settings.app_id):
                yield Finding("callback", "ok", texts.CALLBACK_OK)
            else:
                yield Finding("callback", "fail", texts.CALLBACK_MISSING)
        except PlatformError:
            yield Finding("callback", "warn", texts.CALLBACK_UNKNOWN)


def check_sandbox(settings: Settings) -> Finding:
    if (settings.adapter == "acp" and settings.acp_command) or (settings.adapter == "web" and settings.web_url):
        return Finding("sandbox", "warn", SANDBOX_UNKNOWN)
    verdict = try_sandbox()
    return Finding("sandbox", "ok" if verdict.is_whole else "warn", join("", [texts.SANDBOX, verdict.text]))


def _scopes(granted: set[str]) -> Finding:
    lacking = {scope: loss for scope, loss in permissions.OPTIONAL_SCOPES.items() if scope not in granted}
    losses = [texts.SCOPE_OPTIONAL(scope=scope, loss=loss) for scope, loss in lacking.items()]
    if missing := [scope for scope in permissions.REQUIRED_SCOPES if scope not in granted]:
        return Finding("scopes", "fail", join("\n  ", [texts.SCOPES_MISSING(scopes=", ".join(missing)), *losses]))
    return Finding("scopes", "warn", join("\n  ", losses)) if losses else Finding("scopes", "ok", texts.SCOPES_OK)
