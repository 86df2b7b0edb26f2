"""Proxy variables as desktop tools write them."""

import os
from contextlib import asynccontextmanager, suppress

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_lark.config.proxies import model_proxy_url, proxy_for, proxy_url, tidied
from dsh_lark.core.text import UserError

PROXY = "http://127.0.0.1:7890"
EXCEPTIONS = "127.0.0.1,[::1];*.local <local>;192.168.*, 10.0.0.0/8,fe80::/10,169.254/16,.corp.test,a.test:8443,::/x,["


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return monkeypatch.setenv


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("127.0.0.1:7890", PROXY),
        (' "HTTP://127.0.0.1:7890/" ', PROXY),
        ("socks://127.0.0.1:7890/", "socks5://127.0.0.1:7890"),
        ("socks5h://me:p%40ss@[::1]", "socks5h://me:p%40ss@[::1]:1080"),
    ],
)
def test_all_proxy_serves_calls_and_the_socket(variables, typed, url):
    variables("ALL_PROXY", typed)
    assert proxy_for("https://open.test").url == proxy_for("wss://open.test/ws").url == url


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "[::1]", "nas.local", "nas", "192.168.1.2", "10.2.3.4", "[fe80::1]", "169.254.7.7"),
        *("corp.test", "git.corp.test", "a.test:8443"),
    ],
)
def test_an_exception_goes_direct(variables, host):
    variables("https_proxy", PROXY)
    variables("no_proxy", EXCEPTIONS)
    assert proxy_for(f"https://{host}") is None


@pytest.mark.parametrize("host", ["open.test", "notcorp.test", "a.test", "11.0.0.1", "[2001:db8::1]"])
def test_any_other_host_goes_through_the_proxy(variables, host):
    variables("https_proxy", PROXY)
    variables("all_proxy", "socks4://unused:1")
    variables("no_proxy", EXCEPTIONS)
    assert proxy_for(f"https://{host}").url == PROXY


@pytest.mark.parametrize("typed", ["socks4://host:1", "http://host:port", "http://:", "http=a:1;https=a:1", "a:99999"])
def test_an_unusable_proxy_is_named_by_its_variable(variables, typed):
    variables("HTTPS_PROXY", typed)
    with pytest.raises(UserError, match="HTTPS_PROXY is not a usable proxy"):
        proxy_for("https://open.test")


def test_a_provider_is_tried_the_way_that_dsh_will_go(variables):
    variables("all_proxy", PROXY)
    assert (model_proxy_url("https://model.test"), model_proxy_url("http://localhost:11434")) == (PROXY, None)
    variables("all_proxy", "socks://127.0.0.1:1")
    assert model_proxy_url("https://model.test") is None


def test_other_programs_get_forms_that_they_read():
    typed = {"https_proxy": "127.0.0.1:7890", "NO_PROXY": "localhost; *.local;", "OTHER": "a;b"}
    assert tidied(typed) == {"https_proxy": PROXY, "NO_PROXY": "localhost,*.local"}


@given(st.lists(st.sampled_from(["http", "socks", "://", "a", ":", "1", "@", "[", "]", "::1", "/", " "])).map("".join))
def test_reading_an_address_twice_changes_nothing(typed):
    assert proxy_url(proxy_url(typed)) == proxy_url(typed)


@asynccontextmanager
async def socks_proxy(port, requests):
    """Asks for the password `p@ss`, and takes everything to one port of this machine."""

    async def pump(source, sink):
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for chunk in source:
                await sink.send(chunk)

    async def relay(client):
        async with client, await anyio.connect_tcp("127.0.0.1", port) as server, anyio.create_task_group() as pumps:
            await client.receive()
            await client.send(b"\5\2")
            assert (await client.receive()).endswith(b"p@ss")
            await client.send(b"\1\0")
            await client.receive()
            await client.send(b"\5\0\0\1" + bytes(6))
            requests.append((head := await client.receive()).lower())
            await server.send(head)
            pumps.start_soon(pump, client, server)
            pumps.start_soon(pump, server, client)

    async with await anyio.create_tcp_listener(local_host="127.0.0.1") as listener, anyio.create_task_group() as tasks:
        tasks.start_soon(listener.serve, relay)
        yield f"socks://me:p%40ss@127.0.0.1:{listener.extra(anyio.abc.SocketAttribute.local_port)}/"
        tasks.cancel_scope.cancel()


async def test_the_bot_works_with_what_gnome_writes(own_bot):
    requests = []
    async with socks_proxy(int(own_bot.platform.url.rpartition(":")[2]), requests) as proxy:
        bot = await own_bot.start(ALL_PROXY=proxy, NO_PROXY="[::1];*.local;<local>,10.0.0.0/8")
        assert "It works." in (await bot.direct().ask(bot.model.script("It works."))).text
        await bot.stop()
    assert {b"upgrade: websocket" in head for head in requests} == {True, False}


async def test_a_proxy_that_is_switched_off_is_named(own_bot):
    code, output = await own_bot.cli("doctor", ALL_PROXY="socks://127.0.0.1:9", NO_PROXY="[::1]")
    assert code == 1
    assert "through the proxy in ALL_PROXY" in output and "ALL_PROXY is a SOCKS proxy, which dsh cannot use" in output
