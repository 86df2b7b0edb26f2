"""Logging in to a dsh web server. Its token and cookie each grant all that its owner can do, so both are secrets."""

import json
import re
from dataclasses import asdict, dataclass
from urllib.parse import parse_qs, urlsplit

import httpx

from dsh_lark.config.secrets import Secrets
from dsh_lark.config.settings import Settings
from dsh_lark.core.redact import remember
from dsh_lark.core.text import UserError
from dsh_lark.dsh import texts

OWN_ADDRESS = "web-address"
"""The secret that holds the address, with its token, of the server that the daemon launched."""
_LOGIN = "web-login"


@dataclass(frozen=True, slots=True)
class Login:
    base: str
    cookie: str


def address_in(line: str) -> str:
    """The address with a token in a line that dsh web printed, or that somebody pasted; empty if there is none."""
    found = re.search(r"https?://[\w.:\[\]/-]+\?token=[\w.~%+/=-]+", line, re.ASCII)
    return found[0] if found else ""


def base_of(address: str) -> str:
    return urlsplit(address)._replace(query="", fragment="").geturl().rstrip("/")


def exchange(address: str) -> Login | None:
    """Exchanges an address's token for a cookie. None if it has no valid token. It blocks."""
    base = base_of(address)
    if not (tokens := parse_qs(urlsplit(address).query).get("token")):
        return None
    remember(tokens[0], series="web-token")
    try:
        response = httpx.get(f"{base}/", params={"token": tokens[0]}, trust_env=False)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise unreachable(base, error) from error
    cookie = response.headers.get("set-cookie", "").partition(";")[0]
    remember(cookie.partition("=")[2], series="web-cookie")
    return Login(base, cookie) if response.is_redirect and cookie else None


def keep(settings: Settings, login: Login) -> None:
    """Stores the cookie, which outlives a restart of the server. The token does not."""
    Secrets(settings).set(_LOGIN, json.dumps(asdict(login)))


def attach(settings: Settings) -> Login:
    """The login for `DSH_LARK_WEB_URL`. It blocks."""
    if login := exchange(settings.web_url):
        keep(settings, login)
        return login
    login = Login(**json.loads(Secrets(settings).get(_LOGIN) or '{"base": "", "cookie": ""}'))
    if login.base != base_of(settings.web_url):
        raise UserError(texts.WEB_LOGIN(url=base_of(settings.web_url)))
    remember(login.cookie.partition("=")[2])
    return login


def unreachable(base: str, error: Exception) -> UserError:
    return UserError(texts.WEB_UNREACHABLE(url=base, detail=str(error) or type(error).__name__))
