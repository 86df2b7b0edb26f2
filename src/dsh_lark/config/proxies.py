"""Chooses the proxy for an address. Libraries each read the variables their own way, so none is left to."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import SplitResult, urlsplit

from dsh_lark.config import texts
from dsh_lark.core.text import UserError, fold

OFF = "off"
_VARIABLE = re.compile(r"(https?|all|no)_proxy", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\s,;'\"]+")
_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "socks5": 1080, "socks5h": 1080}
_ORDER = {"ws": ("ws", "http"), "wss": ("wss", "https")}
_LOOPBACK = "localhost,127.0.0.0/8,::1"


@dataclass(frozen=True, slots=True)
class Proxy:
    url: str
    source: str
    """The variable that names it."""

    @property
    def is_socks(self) -> bool:
        return self.url.startswith("socks")


def proxy_for(address: str, setting: str = "", *, also_direct: str = "") -> Proxy | None:
    """By our own setting, or else by the variables or the system's settings. None means a direct connection."""
    from urllib.request import getproxies, proxy_bypass

    if setting:
        return None if setting == OFF else Proxy(setting, "DSH_LARK_PROXY")
    target, known = urlsplit(address), getproxies()
    kinds = (*_ORDER.get(target.scheme, (target.scheme,)), "all", "socks")
    kind = next((kind for kind in kinds if known.get(kind, "").strip()), None)
    exceptions = _SEPARATORS.split(fold(f"{known.get('no', '')},{also_direct}"))
    if not kind or any(_covers(entry, target) for entry in exceptions if entry):
        return None
    variable = next((name for name in (f"{kind}_proxy", f"{kind}_proxy".upper()) if name in os.environ), "")
    if not variable and proxy_bypass(target.hostname or ""):  # The system's settings have exceptions of their own.
        return None
    typed = re.sub("^(http://|(?!.*://))", "socks5://", known[kind]) if kind == "socks" else known[kind]
    source = variable or f"system proxy ({kind})"
    if not (url := proxy_url(typed)):
        raise UserError(texts.BAD_PROXY(name=source))
    return Proxy(url, source)


def model_proxy_url(address: str) -> str | None:
    """The proxy through which dsh would reach a model. It uses no SOCKS proxy, and none for this machine."""
    proxy = proxy_for(address, also_direct=_LOOPBACK)
    return proxy.url if proxy and not proxy.is_socks else None


def proxy_url(typed: str) -> str:
    """The address in the form that every client takes. Empty if it is not an HTTP or SOCKS5 proxy's."""
    scheme, _, rest = typed.strip().strip("'\"").rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    user, _, place = rest.rstrip("/").rpartition("@")
    host = re.fullmatch(r"([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?", fold(place), re.ASCII)
    if not host or scheme not in ("http", "https", "socks5", "socks5h") or re.search(r"[\s/?#\[\]]", user):
        return ""
    login = f"{user}{'' if ':' in user else ':'}@" if user else ""
    port = int(host[2] or _PORTS[scheme])
    return f"{scheme}://{login}{host[1]}:{port}" if 0 < port < 2**16 else ""


def tidied(variables: Mapping[str, str]) -> dict[str, str]:
    """The proxy variables among these, in the forms that dsh, git and pip read."""
    found = {name: value for name, value in variables.items() if _VARIABLE.fullmatch(name)}
    return {
        name: _SEPARATORS.sub(",", value).strip(",") if name.lower() == "no_proxy" else proxy_url(value) or value
        for name, value in found.items()
    }


def _covers(entry: str, target: SplitResult) -> bool:
    """Whether an entry of `no_proxy` applies. One that cannot be read applies to nothing."""
    host, entry = (target.hostname or "").rstrip("."), entry.rpartition("://")[2].rstrip("/")
    if entry == "<local>":
        return "." not in host and ":" not in host
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d{1,5})", entry):
        if int(with_port[2]) != (target.port or _PORTS.get(target.scheme)):
            return False
        entry = with_port[1]
    entry = re.sub(r"[\[\]]", "", entry)
    # macOS writes 169.254/16 for 169.254.0.0/16.
    network = re.sub(r"^[\d.]+(?=/)", lambda short: short[0] + ".0" * (3 - short[0].count(".")), entry)
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network, strict=False)
    except ValueError:
        name = entry.removeprefix("*.").strip(".")
        return fnmatchcase(host, name) or fnmatchcase(host, f"*.{name}")
