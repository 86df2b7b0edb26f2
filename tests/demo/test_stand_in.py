"""The stand-in platform agrees with the vendor's SDKs, and enforces the documented limits."""

import sys
from pathlib import Path

import anyio
import httpx
import pytest
from harness import ADMIN

from dsh_lark.cards import kit
from dsh_lark.demo.model import Step
from dsh_lark.demo.platform.validation import Refusal, check_card

TABLE = "| a |\n|---|\n\n"


async def test_the_vendors_sdk_works_against_it_and_sends_what_we_send(own_bot):
    bot, platform, room = own_bot, own_bot.platform, own_bot.direct()
    argv = [
        sys.executable,
        Path(__file__).with_name("vendor_client.py"),
        platform.url,
        platform.app_id,
        platform.app_secret,
    ]
    with (bot.rig.folder / "output").open("ab") as output:
        bot.process = await anyio.open_process(argv, env=bot.environment(), stdout=output, stderr=output)
    await bot.until(lambda: bot.events.sockets)
    message = room.say("长" * 20_000)
    card = await room.sees("Finished")
    await bot.until(lambda: message.id in bot.events.acknowledged)
    assert f"{ADMIN} said 20000 characters" in room.posts[0].text
    assert await room.click(card, "Press") == f"{ADMIN} {{'n': 1}}"
    await bot.kill()
    theirs = {call.route: (call.body.keys(), call.query.keys()) for call in platform.calls}

    platform.calls.clear()
    await bot.start()
    await bot.group().ask(bot.model.script(Step(["word " * 1000] * 20, pace=0.05)))
    await bot.until(lambda: any(call.route == "POST /im/v1/files" for call in platform.calls))
    ours = {call.route: (call.body.keys(), call.query.keys()) for call in platform.calls if call.route in theirs}
    assert len(ours) >= 7
    for route, (fields, query) in ours.items():
        # The SDK also sends a file's optional duration, as "None".
        assert (fields, query) == (theirs[route][0] - {"duration"}, theirs[route][1])


@pytest.mark.parametrize(
    ("elements", "code"),
    [
        ([kit.page("长" * 10_001)], 200860),
        ([kit.rule()] * 201, 300305),
        ([kit.page(TABLE * 4)], 11310),
        ([kit.page("![x](a.png)")], 200570),
        ([kit.page("<at id=all></at>")], 100290),
        ([kit.page("a", "same"), kit.page("b", "same")], 300301),
        ([{"tag": "note"}], 200861),
        ([{"tag": "hr", "colour": "red"}], 200621),
    ],
    ids=lambda value: str(value)[:6],
)
def test_it_refuses_a_bad_card(elements, code):
    with pytest.raises(Refusal) as refusal:
        check_card(kit.card(*elements))
    assert refusal.value.code == code


async def test_it_limits_sends_to_a_chat(stand_ins):
    stand_ins.platform.tokens.add("token")
    body = {"receive_id": stand_ins.direct().chat.id, "msg_type": "text", "content": '{"text": "x"}'}
    async with httpx.AsyncClient(
        base_url=stand_ins.platform.url, headers={"Authorization": "Bearer token"}, trust_env=False
    ) as client:
        replies = [await client.post("/open-apis/im/v1/messages?receive_id_type=chat_id", json=body) for _ in range(6)]
    assert [reply.json()["code"] for reply in replies] == [0] * 5 + [230020]
