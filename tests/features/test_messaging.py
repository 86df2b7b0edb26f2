"""Notices and files that the agent or an admin sends."""

import os

from harness import USER
from samples import picture

from dsh_lark.demo.model import call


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
