"""Every kind of message in; notices and files out."""

import io
import os

import pytest
import qrcode
from harness import ADMIN, USER

from dsh_lark.demo.model import call
from dsh_lark.demo.platform.world import BOT_ID

NOTES = "部署说明：先备份数据库，再重启服务。\r\n第二行：检查日志。\r\n"


def picture():
    data = io.BytesIO()
    qrcode.make("x").convert("RGB").save(data, "PNG")
    return data.getvalue()


def file_content(bot, name, data):
    return {"file_key": bot.world.add_file(name, data), "file_name": name}


def images_in(request):
    return [block for message in request.body["messages"] for block in message["content"] if block["type"] == "image"]


async def test_rich_text_brings_its_images_files_and_mentions(bot):
    group, task = bot.group(), bot.model.script("Seen.")
    line = [
        {"tag": "at", "user_id": "@_user_1", "user_name": "dsh-lark"},
        {"tag": "text", "text": f" {task} for "},
        {"tag": "at", "user_id": "@_user_2", "user_name": "User"},
    ]
    content = {
        "title": "",
        "content": [line, [{"tag": "img", "image_key": bot.world.add_file("", picture(), "img")}]],
        "files": [file_content(bot, "../../data.bin", bytes(range(256)) * 400)],
    }
    await group.ask(content, kind="post", mentions=[USER])
    request = await bot.asked(task)
    assert f"\n\n{task} for @User" in request.text
    assert len(images_in(request)) == 1
    (saved,) = (bot.state / "downloads").glob("*/*/*data.bin")
    assert saved.read_bytes() == bytes(range(256)) * 400
    assert str(saved) in request.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
async def test_a_lone_text_file_waits_for_the_next_message_and_is_inlined(bot, encoding):
    room, task = bot.direct(), bot.model.script("Read.")
    assert (
        "tell me what to do"
        in (await room.command(file_content(bot, "说明.txt", NOTES.encode(encoding)), kind="file")).text
    )
    await room.ask(task)
    assert f'说明.txt">\n{NOTES}'.replace("\r", "") in (await bot.asked(task)).text


async def test_a_text_only_model_gets_an_image_as_a_path(own_bot):
    bot = await own_bot.start(model="deepseek-v4-pro", provider="deepseek-official", max_tokens=1234)
    room, task = bot.direct(), bot.model.script("Read.")
    room.say({"image_key": bot.world.add_file("", picture(), "img")}, kind="image")
    assert "takes no images" in (await room.ask(task)).text
    request = await bot.asked(task)
    assert images_in(request) == [] and "image.png" in request.text
    assert (request.body["model"], request.body["max_tokens"]) == ("deepseek-v4-pro", 1234)


async def test_what_cannot_be_used_or_fetched_is_named(own_bot):
    bot = await own_bot.start()
    room, group, task = bot.direct(), bot.group(), bot.model.script("Fine.")
    assert "voice" in (await room.command({"file_key": "x", "duration": 900}, kind="audio")).text
    assert "stickers" in (await room.command({"file_key": "y"}, kind="sticker")).text
    room.say({"file_key": "file_gone", "file_name": "gone.txt"}, kind="file")
    assert "gone.txt could not be downloaded" in (await room.ask(task)).text
    assert "gone.txt could not be downloaded" in (await bot.asked(task)).text
    bot.world.missing_scopes.add("im:message.group_msg")
    card = await group.ask(bot.model.script("Fine."), parent=group.say("earlier", USER, mention=False))
    assert "quoted message could not be read" in card.text and "im:message.group_msg" in card.text


async def test_quoted_messages_cards_and_files(bot):
    room = bot.direct()
    ours = await room.ask(bot.model.script("Our earlier answer."))
    await room.command("/new")
    foreign = {"schema": "2.0", "body": {"elements": [{"tag": "markdown", "content": "Build 41 failed"}]}}
    quoted = {
        "<quoted>\nOur earlier answer.": ours,
        "<quoted>\nplain words": room.say("plain words", deliver=False),
        "<quoted>\nBuild 41 failed": room.say(foreign, kind="interactive", deliver=False),
        "file words": room.say(file_content(bot, "a.log", b"file words"), kind="file", deliver=False),
    }
    for expected, parent in quoted.items():
        await room.ask(task := bot.model.script("Fine."), parent=parent)
        assert expected in (await bot.asked(task)).text


async def test_other_message_types_become_text(bot):
    task = bot.model.script("Fine.")
    await bot.direct().ask({"name": task, "longitude": "116.3", "latitude": "39.9"}, kind="location")
    assert "116.3" in (await bot.asked(task)).text


async def test_send_file_stays_inside_the_workspace(bot, folder):
    room, inside, secret = bot.direct(), bot.folder(), folder / "secret.txt"
    secret.write_text("private")
    (inside / "report.txt").write_text("report")
    (inside / "chart.png").write_bytes(picture())
    (inside / "link.txt").symlink_to(secret)
    (inside / "door").symlink_to(folder)
    os.mkfifo(inside / "pipe")
    refused = [
        os.path.relpath(secret, bot.workspace),
        str(secret),
        *(f"{inside.name}/{name}" for name in ("link.txt", "door/secret.txt", "pipe")),
    ]
    paths = [*refused, f"{inside.name}/report.txt", str(inside / "chart.png"), 7]
    task = bot.model.script(*(call("lark_send_file", path=path) for path in paths), "Over.")
    await room.ask(task)
    results = bot.model.asked(task)[-1].tool_results
    assert refused[0].startswith("../")
    assert ["not a regular file inside the workspace" in result for result in results[:5]] == [True] * 5
    assert "Invalid arguments: path" in results[-1]
    assert [post.kind for post in room.posts] == ["interactive", "file", "image"]
    assert await room.file() == ("report.txt", b"report")


async def test_notify_needs_approval_for_another_chat(bot):
    room, other = bot.direct(), bot.group()
    elsewhere = [call("lark_notify", text=text, chat_id=other.chat.id) for text in ("first try", "second try")]
    here = call("lark_notify", text='Built <at user_id="all"></at>', mention_user_ids=[USER])
    message = room.say(
        bot.model.script(here, call("lark_notify", text="x", mention_user_ids=["all"]), *elsewhere, "Over.")
    )
    for text, answer in (("first try", "Reject"), ("second try", "Allow once")):
        await room.click(await room.sees(lambda post: text in post.text and "Reject" in post.buttons), answer)  # noqa: B023
    await room.ending(message)
    assert (await room.sees(f'<at user_id="{USER}"></at> Built')).text.count("<at") == 1
    assert [post.text for post in other.posts] == ["second try"]


async def test_an_admin_notifies_a_topic(bot):
    room, topics = bot.direct(), bot.group(mode="topic")
    thread = (await topics.ask(bot.model.script("Fine."))).thread_id
    key = f"group:{topics.chat.id}:{thread}"
    assert key in (await room.command("/notify list")).text
    assert "no chat nowhere" in (await room.command("/notify nowhere Hello")).text
    await room.command(f"/notify {key} Deploy at five")
    assert (await topics.sees("Deploy at five")).thread_id == thread


async def test_send_from_a_script(own_bot, folder):
    (folder / "out.log").write_text("log")
    assert await own_bot.cli("send", "-", "--file", folder / "out.log", stdin=NOTES.encode("gbk")) == (0, "")
    text, file = own_bot.world.direct_chat(ADMIN).posts
    assert (text.sender, text.text, file.kind) == (BOT_ID, NOTES.replace("\r", "").strip(), "file")
    code, output = await own_bot.cli("send", "hello", "--to", "oc_unknown")
    assert code == 1 and "can no longer reach" in output


async def test_a_picture_that_dsh_refuses_goes_as_a_path(bot):
    room, task = bot.direct(), bot.model.script("Read.")
    room.say({"image_key": bot.world.add_file("", picture()[:60], "img")}, kind="image")
    card = await room.ask(task)
    assert "cannot take one picture" in card.text and "Read." in card.text
