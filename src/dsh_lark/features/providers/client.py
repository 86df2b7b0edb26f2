"""The HTTP client with which a provider is tried."""

import httpx

from dsh_lark.config.proxies import model_proxy_url


def model_client(address: str) -> httpx.AsyncClient:
    """It goes the way that dsh will, so that a provider that passes also works. It blocks."""
    return httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(proxy=model_proxy_url(address)), timeout=None)
