"""Models, providers and keys, through the real dsh."""

import copy
import json

import anyio
import psutil
import pytest
from aiohttp import web
from harness import ADMIN, MEMBER, USER, bash, needs_sandbox

from dsh_lark.core.text import UserError
from dsh_lark.demo.model import ScriptedModel, Step
from dsh_lark.demo.serving import serving
from dsh_lark.features.providers.endpoints import check_destination, is_public, normalise_url, try_route

KEY = "acme.0123456789.private"
"""It has no well-known shape, so nothing masks it by luck."""


@pytest.fixture
async def acme():
    async with ScriptedModel(KEY).serve() as model:
        yield model


def place(model):
    return model.url.removeprefix("http://")


def traces(bot, secret):
    """Everywhere that the secret shows, other than where it is stored."""
    files = [path for path in bot.rig.folder.rglob("*") if path.is_file() and path.name != "secrets.json"]
    shown = [post for post in bot.world.posts.values() if post.sender == "ou_bot"]
    return [path for path in files if secret.encode() in path.read_bytes()] + [
        post.text for post in shown if secret in json.dumps(post.card or post.content)
    ]


async def served(room, model):
    """The request with which this model served a turn."""
    task = model.script("Served.")
    card = await room.ask(task)
    assert "Served." in card.text
    return model.asked(task)[0]


async def test_a_model_and_an_effort_apply_to_the_next_turn_of_the_same_session(bot):
    room = bot.direct(USER)
    first = await served(room, bot.model)
    picker = await room.command("/model")
    await room.click(picker, "deepseek-official/deepseek-v4-pro")
    assert "deepseek-v4-pro` (chosen here)" in picker.text
    assert picker.buttons["deepseek-official/deepseek-v4-pro"]["type"] == "primary"
    await room.click(efforts := await room.command("/effort"), "low")
    assert "Now: **low**" in efforts.text
    second = await served(room, bot.model)
    assert (first.body["model"], second.body["model"]) == ("deepseek-flash", "deepseek-v4-pro")
    assert second.body["output_config"]["effort"] == "low"
    assert first.session == second.session
    await room.click(picker, "Back to the default")
    assert "deepseek-flash` (dsh's built-in default)" in picker.text


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("/model use deepseek-v4-por", "Did you mean deepseek-v4-pro?"),
        ("／ＭＯＤＥＬ　use “DeepSeek-V4-Pro”", "uses deepseek-official/deepseek-v4-pro"),
        ("/model deepseek-v4-pro", "Usage: /model use <model>"),
        ("/model rest", "Did you mean /model reset?"),
        ("/effort hihg", "Did you mean high?"),
        ("/provider add acme openai https://localhost m1", "The protocols are openai-completions"),
        ("/provider add acme openai-completions", "It needs an id, a protocol, a URL and a model"),
        ("/provider update acme --url https://localhost", "Name a provider first"),
        ("/provider remove deepseek", "cannot be removed"),
        ("/key remove deepseek", "No key is stored"),
    ],
)
async def test_typed_input_is_understood_or_explained(bot, line, reply):
    assert reply in (await bot.direct().command(line)).text


async def test_the_wizard_adds_a_provider_that_serves_the_next_turn_and_disturbs_no_other(own_bot, acme):
    bot = await own_bot.start(local_model_hosts=place(acme))
    room, busy, release = bot.direct(), bot.direct(USER), anyio.Event()
    earlier = await served(room, bot.model)
    running = busy.say(bot.model.script(Step("Half", hold=release, then=" and the rest.")))
    await busy.sees("Half")
    old_dsh = bot.dsh()

    card = await room.command("/provider add")
    await room.click(card, "openai-completions")
    answers = {"id": "Acme", "url": f" {acme.url}/v1/chat/completions/ ", "models": "“big”，“small”"}
    await room.click(card, "Next", form={**answers, "id": "no good"})
    assert "starts with a letter" in card.text
    await room.click(card, "Next", form=answers)
    await room.sees("(3/3)")
    assert '"input_type": "password"' in json.dumps(card.card)
    stale = copy.deepcopy(card.buttons["Test and save"])
    words = stale["behaviors"][0]["value"]["line"].split()
    stale["behaviors"][0]["value"]["line"] = " ".join([*words[:2], str(int(words[2]) - 31), *words[3:]])
    live = card.buttons["Test and save"]
    await room.click(card, stale, form={"key": KEY})
    assert "expired" in card.text
    await room.click(card, live, form={"key": "a-wrong-key"})
    await room.sees("rejected the key")
    assert not (bot.state / "providers.json").exists()
    await room.click(card, "Test and save", form={"key": f"Bearer {KEY} "})
    await room.sees("is saved")
    await room.click(card, "Use big")

    request = await served(room, acme)
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "big")
    assert earlier.marker in request.text
    release.set()
    assert "Half and the rest." in (await busy.ending(running)).text
    await anyio.to_thread.run_sync(psutil.wait_procs, [old_dsh], 20)
    assert not old_dsh.is_running()
    await busy.command("/model use acme/small")
    acme.key = f"{KEY}.rotated"
    assert (await bot.cli("key", "set", "acme", stdin=f"\ufeff{acme.key}\r\n".encode()))[0] == 0
    assert "Half and the rest." in (await served(busy, acme)).text
    assert "acme: stored" in (await bot.direct().command("/key list")).text
    assert "acme: not set" in (await bot.direct().command("/key remove acme")).text
    assert traces(bot, KEY) == []


async def test_every_protocol_serves_and_the_choices_rank_and_persist(own_bot, acme):
    bot = await own_bot.start(local_model_hosts=place(acme), model="deepseek-v4-pro")
    paths = {"openai-responses": "/v1/responses", "anthropic-messages": "/v1/messages", "deepseek": "/v1/messages"}
    for number, protocol in enumerate(paths):
        saved = await bot.direct().command(f"/provider add p{number} {protocol} {acme.url}/v1 m{number} —key {KEY}")
        assert "recall it" in saved.text
    for number, path in enumerate(paths.values()):
        await (room := bot.direct()).command(f"/model use m{number}")
        assert (await served(room, acme)).path == path

    room = bot.direct()
    assert "deepseek-v4-pro` (from the settings)" in (await room.command("/status")).text
    assert "p0/m0 (from /model default)" in (await room.command("/model default m0")).text
    await bot.direct().command("/role save fast Fast --model m1")
    await room.command("/role set fast")
    assert "is saved" in (await bot.direct().command("/model add p2/org/big --reasoning --context 64k")).text
    await bot.stop()
    await bot.start(local_model_hosts=place(acme), model="deepseek-v4-pro")
    assert (await served(bot.direct(), acme)).body["model"] == "m0"
    assert (await served(room, acme)).body["model"] == "m1"
    assert "p1/m1` (from the role)" in (await room.command("/status")).text
    await bot.direct().command("/provider update p1 --models m1,a,b,c,d,e")
    await room.click(await room.command("/model"), "Use it", form={"model": "p2/org/big"})
    await room.command("/effort medium")
    assert (await served(room, acme)).body["thinking"]["type"] == "enabled"
    assert "of 64,000 tokens" in (await room.command("/status")).text

    admin = bot.direct()
    assert "only model" in (await admin.command("/model remove m0")).text
    await admin.command("/model remove p2/org/big")
    await admin.command("/provider remove p0")
    assert "from the settings" in (await admin.command("/status")).text
    assert "p0" not in (await bot.direct().command("/key list")).text
    assert "/model" in (await room.ask("hello")).text
    assert traces(bot, KEY) == []


@pytest.mark.parametrize("adapter", ["sdk", "acp", "web", "headless"])
async def test_a_new_key_and_provider_apply_under_every_adapter(own_bot, acme, adapter):
    """The key outranks the environment's, and one in dsh's own key file."""
    bot = own_bot
    (bot.home / "dsh").mkdir(parents=True)
    (keys := bot.home / "dsh" / ".credentials.yaml").touch(0o600)
    keys.write_text(f"version: 1\nrefs:\n  DEEPSEEK_API_KEY: {bot.model.key}\n")
    room = (await bot.start(adapter=adapter, max_tokens=4000, local_model_hosts=place(acme))).direct()
    first = await served(room, bot.model)
    bot.model.key = KEY
    form = await room.command("/key set")
    await room.click(form, "Test and save", form={"key": KEY})
    await room.sees("applies from the next turn")
    assert first.marker in (await served(room, bot.model)).text

    saved = await room.command(f"/provider add acme openai-completions {acme.url} big --key {KEY}")
    await room.click(saved, "Use big")
    assert first.marker in (await served(room, acme)).text
    assert traces(bot, KEY) == []


@needs_sandbox
async def test_background_work_keeps_its_runtime_and_the_user_is_told(own_bot, acme):
    bot = await own_bot.start(local_model_hosts=place(acme))
    room = bot.direct()
    await room.ask(bot.model.script(bash("sleep 600", run_in_background=True), "Started."))
    asked_before = len(acme.requests)
    form = await room.command(f"/provider update deepseek --url {acme.url}")
    assert len(acme.requests) == asked_before, "the old key must not go to the new host"
    await room.click(form, "Test and save", form={"key": KEY})
    await room.sees("is saved")
    assert "keeps the earlier keys" in (await room.ask(bot.model.script("Still here."))).text
    await room.command("/stop")
    assert "Still here." in (await served(room, acme)).text

    acme.key = bot.model.key  # It now accepts only the environment's key, which is not meant for it.
    assert "deepseek-official: not set" in (await room.command("/key remove deepseek")).text
    assert "❌ Failed" in (await room.ask(acme.script("Leaked."))).text
    assert "rejected the key" in (await bot.direct().command("/model add deepseek/other")).text


@pytest.mark.parametrize(
    ("line", "person"),
    [
        (f"/key set deepseek {KEY}", ADMIN),
        (f"/key set {KEY}", ADMIN),
        (f"/provider add acme deepseek https://localhost m1 --key {KEY}", ADMIN),
        ("/key set sk-0123456789abcdef0123", MEMBER),
        ("/kye sk-0123456789abcdef0123", USER),
        ("sk-0123456789abcdef0123", USER),
    ],
)
async def test_a_key_typed_in_a_group_is_refused_and_kept_nowhere(bot, line, person):
    assert "rotate the key" in (await bot.group(allowed=person == MEMBER).command(line, person)).text
    stored = b"".join(path.read_bytes() for path in bot.state.glob("state.db*")) + bot.output.encode()
    assert line.split()[-1].encode() not in stored
    assert not (bot.state / "secrets.json").exists()


async def test_a_private_address_is_not_contacted_unless_the_owner_lists_it(bot, acme):
    for url in (acme.url, acme.url.replace("http://127.0.0.1", "https://localhost")):
        refusal = await bot.direct().command(f"/provider add acme deepseek {url} m1 --key {KEY}")
        assert "DSH_LARK_LOCAL_MODEL_HOSTS" in refusal.text
    assert acme.requests == []
    with pytest.raises(UserError, match="private address"):
        await check_destination(acme.url, ["127.0.0.1:1"])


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
