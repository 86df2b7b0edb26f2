"""Duplicates, outages, old messages, tokens and proxies."""

from contextlib import suppress

import anyio
import pytest
from harness import STRANGER, USER, has_ended

from dsh_lark.demo.model import Step
from dsh_lark.demo.platform.world import Post


async def test_a_redelivery_runs_once_and_a_deliberate_repeat_runs_again(bot):
    room, task = bot.direct(), bot.model.script("Fine.")
    message = room.say(task)
    await room.ending(message)
    bot.events.deliver(message)
    twin = bot.world.add_post(Post(room.chat, message.sender, "text", message.content, created_at=message.created_at))
    bot.events.deliver(twin)
    await bot.until(lambda: twin.id in bot.events.acknowledged)
    await room.ask(task)
    assert len(bot.model.asked(task)) == len(room.posts) == 2


async def test_unknown_and_malformed_events_are_acknowledged(bot):
    assert await bot.events.push("drive.notice.comment_add_v1", {}) == {"code": 200}
    assert await bot.events.push("im.message.receive_v1", {"sender": 7}) == {"code": 200}
    assert "cannot read this" in (await bot.direct().command({"content": 7}, kind="post")).text


async def test_an_old_message_asks_first_and_an_old_stop_does_nothing(bot):
    room, wanted, skipped = bot.direct(), bot.model.script("Ran."), bot.model.script("Never.")
    first, second = await room.command(wanted, age=3600), await room.command(skipped, age=3000)
    assert "Run it now?" in first.text and bot.model.asked(wanted) == []
    run = first.buttons["Run it"]
    await room.click(second, "Skip")
    await room.click(first, run)
    assert "already started" in await room.click(first, run)
    await bot.until(lambda: has_ended(first) and "Cancelled" in second.text)
    assert len(bot.model.asked(wanted)) == 1 and bot.model.asked(skipped) == []

    room = bot.direct()
    room.say(bot.model.script(Step("Busy", hold=anyio.Event())))
    card = await room.sees("Busy")
    assert "was not run" in (await room.command("/stop", age=3600)).text
    assert "older than the running task" in (await room.command("/stop", age=300)).text
    assert not has_ended(card)
    await room.click(card, "Stop")


@pytest.mark.parametrize("reads_groups", [True, False])
async def test_the_gap_is_fetched_after_an_outage(own_bot, reads_groups):
    bot = await own_bot.start()
    if not reads_groups:
        bot.world.missing_scopes.add("im:message.group_msg")
    idle, group, topics, direct = bot.direct(), bot.group(allowed=False), bot.group(mode="topic"), bot.direct()
    await idle.command("/help", age=10 * 86400)
    opener = topics.say(bot.model.script("Fine."))
    await topics.ending(opener)
    for room in (group, direct):
        await room.ask(bot.model.script("Fine."))
    bot.platform.accepts_connections = False
    await bot.events.disconnect()
    bot.platform.calls.clear()
    in_direct, in_group, in_topic, unaddressed, strangers = (bot.model.script("Caught up.") for _ in range(5))
    missed = [group.say(in_group, USER, deliver=False), topics.say(in_topic, parent=opener, deliver=False)]
    new_topic = topics.say(bot.model.script("Caught up."), deliver=False)
    group.say(unaddressed, mention=False, deliver=False)
    group.say(strangers, STRANGER, deliver=False)
    message = direct.say(in_direct, deliver=False)
    bot.platform.accepts_connections = True

    await direct.ending(message)
    lists = await bot.until(
        lambda: (
            len(found := [call for call in bot.platform.calls if call.route == "GET /im/v1/messages"]) >= 3 and found
        )
    )
    if reads_groups:
        await topics.sees(lambda post: has_ended(post) and post.thread_id == new_topic.thread_id)
    for room, post in zip((group, topics), missed, strict=True):
        if reads_groups:
            await room.ending(post)
        bot.events.deliver(post)  # The platform's own retry.
        await room.ending(post)
    await direct.ask(bot.model.script("Fine."))
    assert [len(bot.model.asked(task)) for task in (in_direct, in_group, in_topic, unaddressed, strangers)] == [
        1,
        1,
        1,
        0,
        0,
    ]
    assert idle.chat.id not in [call.query["container_id"] for call in lists]


async def test_a_silent_socket_is_replaced_and_an_expired_token_renewed(own_bot):
    own_bot.platform.ping_interval = 0.3
    bot = await own_bot.start()
    room = bot.direct()
    await room.ask(bot.model.script("Fine."))
    bot.events.go_half_open()
    bot.platform.tokens.clear()
    assert "Heard." in (await room.ask(bot.model.script("Heard."))).text
    assert bot.events.connections >= 2
    assert len(bot.platform.tokens) == [call.route for call in bot.platform.calls].count("GET /bot/v3/info") == 1
    assert {call.code for call in bot.platform.refused} == {99991663}
    for secret in (bot.platform.app_secret, bot.model.key, "access_key=key", *bot.platform.tokens):
        assert secret not in bot.output


async def test_an_idle_bot_spends_no_call(own_bot):
    own_bot.platform.ping_interval = 0.05
    bot = await own_bot.start(heartbeat_ms=50)
    await bot.until(lambda: len(bot.platform.calls) == 3, "two spare cards and the bot's own id")
    calls, pings = len(bot.platform.calls), bot.events.pings
    await bot.until(lambda: bot.events.pings > pings + 40)
    assert len(bot.platform.calls) == calls


async def test_one_connection_an_app_and_clear_start_up_errors(own_bot):
    bot = await own_bot.start()
    code, output = await bot.cli("run")
    assert code == 1 and "already running" in output
    code, output = await bot.cli("run", profile="same-app")
    assert code == 1 and "already connected" in output
    await bot.stop()
    for settings, cause in (
        ({"app_secret": "wrong-secret"}, "rejects the app's credentials"),
        ({"app_id": None}, "dsh-lark setup"),
        ({"workspace": bot.home.parent}, "overlaps the bot's own folder"),
        ({"run_timeout_ms": "soon"}, "DSH_LARK_RUN_TIMEOUT_MS is invalid"),
    ):
        code, output = await bot.cli("run", **settings)
        assert code == 1 and cause in output and "Traceback" not in output, output
    code, output = await bot.cli("run", disabled=1)
    assert code == 0 and "stays stopped" in output
    assert bot.events.connections == 1


async def test_one_proxy_setting_governs_calls_and_the_socket(own_bot):
    port, requests = int(own_bot.platform.url.rpartition(":")[2]), []

    async def pump(source, sink):
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for chunk in source:
                await sink.send(chunk)

    async def relay(client):
        async with client, await anyio.connect_tcp("127.0.0.1", port) as server, anyio.create_task_group() as pumps:
            requests.append((head := await client.receive()).split()[0])
            await (client.send(b"HTTP/1.1 200 OK\r\n\r\n") if head.startswith(b"CONNECT") else server.send(head))
            pumps.start_soon(pump, client, server)
            pumps.start_soon(pump, server, client)

    async with await anyio.create_tcp_listener(local_host="127.0.0.1") as listener, anyio.create_task_group() as tasks:
        tasks.start_soon(listener.serve, relay)
        proxy = f"http://127.0.0.1:{listener.extra(anyio.abc.SocketAttribute.local_port)}"
        bot = await own_bot.start(proxy=proxy)
        await bot.direct().command("/help")
        await bot.stop()
        assert {b"CONNECT", b"POST"} <= set(requests)
        requests.clear()
        await bot.start(proxy="off", HTTP_PROXY=proxy, HTTPS_PROXY=proxy)
        await bot.direct().command("/help")
        assert requests == []
        tasks.cancel_scope.cancel()
