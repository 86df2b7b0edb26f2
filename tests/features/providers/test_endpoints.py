"""Which addresses count as a provider's."""

import pytest
from aiohttp import web
from samples import KEY

from dsh_lark.core.text import UserError
from dsh_lark.demo.serving import serving
from dsh_lark.features.providers.endpoints import check_destination, is_public, normalise_url, try_route


async def test_a_redirect_or_a_web_page_is_no_route(acme):
    async def redirect(_request):
        raise web.HTTPTemporaryRedirect(f"{acme.url}/v1/messages")

    async def page(_request):
        return web.Response(text="<h1>Welcome</h1>", content_type="text/html")

    app = web.Application()
    app.add_routes([web.post("/moved/v1/messages", redirect), web.post("/v1/messages", page)])
    async with serving(app) as url:
        for base, status in ((f"{url}/moved", "HTTP 307"), (url, "HTTP 200")):
            with pytest.raises(UserError, match=status):
                await try_route("deepseek", base, "m1", KEY)
    assert acme.requests == []


def test_only_public_addresses_count_as_public():
    private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 0.0.0.0 224.0.0.1"
    private += " ::1 :: fe80::1 fd00:ec2::254 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert list(filter(is_public, [*private.split(), "8.8.8.8", "2606:4700::1"])) == ["8.8.8.8", "2606:4700::1"]


@pytest.mark.parametrize(
    ("pasted", "protocol", "base"),
    [
        ("API.example.com", "openai-completions", "https://api.example.com/v1"),
        ("https://example.com/api/paas/v4/chat/completions", "openai-completions", "https://example.com/api/paas/v4"),
        ("“ｈｔｔｐｓ：／／example.com/v1/responses/”", "openai-responses", "https://example.com/v1"),
        ("[https://example.com/v1](https://example.com/v1)", "anthropic-messages", "https://example.com"),
        ("https://example.com:8443/anthropic/v1/messages", "anthropic-messages", "https://example.com:8443/anthropic"),
        ("https://api.deepseek.com/v1", "deepseek", "https://api.deepseek.com/anthropic"),
    ],
)
def test_a_pasted_url_is_normalised_for_its_protocol(pasted, protocol, base):
    assert normalise_url(pasted, protocol) == normalise_url(base, protocol) == base


@pytest.mark.parametrize("pasted", ["", "ftp://a.example", "https://me:pw@a.example", "a.example?key=1", "a b", "a:x"])
def test_what_is_no_base_url_is_refused(pasted):
    with pytest.raises(UserError, match="not a base URL"):
        normalise_url(pasted, "deepseek")


async def test_a_private_address_is_not_contacted_unless_the_owner_lists_it(commands, acme):
    for url in (acme.url, acme.url.replace("http://127.0.0.1", "https://localhost")):
        refusal = await commands.send(f"/provider add acme deepseek {url} m1 --key {KEY}")
        assert "DSH_LARK_LOCAL_MODEL_HOSTS" in refusal
    assert acme.requests == []
    with pytest.raises(UserError, match="private address"):
        await check_destination(acme.url, ["127.0.0.1:1"])
