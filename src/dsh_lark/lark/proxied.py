"""Takes HTTPS and the socket through the chosen proxy."""

from urllib.parse import quote, unquote

import httpx
from socksio import SOCKSError

from dsh_lark.config.proxies import proxy_for
from dsh_lark.config.settings import Settings


class Transport(httpx.AsyncHTTPTransport):
    """Its errors name the variable that chose the proxy, which is the likeliest thing to be wrong."""

    def __init__(self, settings: Settings, limits: httpx.Limits) -> None:
        self._proxy = proxy_for(settings.platform_url, settings.proxy)
        super().__init__(proxy=self._proxy.url if self._proxy else None, limits=limits)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await super().handle_async_request(request)
        except (httpx.TransportError, SOCKSError) as error:
            if not self._proxy:
                raise
            cause = str(error) or type(error).__name__
            raise httpx.ProxyError(f"{cause} (through the proxy in {self._proxy.source})") from error


def socket_proxy(address: str, settings: Settings) -> str | None:
    """Unlike httpx, websockets would look names up itself for `socks5`, and leaves a password percent-encoded."""
    if not (proxy := proxy_for(address, settings.proxy)):
        return None
    scheme, _, rest = proxy.url.partition("://")
    login, at, place = rest.rpartition("@")
    login = quote(unquote(login), safe=":@!$&'()*+,;=%^")
    return f"{'socks5h' if proxy.is_socks else scheme}://{login}{at}{place}"
