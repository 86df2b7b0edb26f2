"""A file that the agent sends is never altered."""

import pytest
from harness import waiting

from dsh_lark.demo.model import call


async def test_a_file_with_words_that_resemble_keys_arrives_unchanged(bot):
    room, page = bot.direct(), bot.folder() / "report.html"
    page.write_bytes(b'<div class="sk-toggleable__content">\r\npostgres://user:password@db\r\n')
    await room.ask(bot.model.script(call("lark_send_file", path=str(page)), "Over."))
    assert await room.file() == ("report.html", page.read_bytes())


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
async def test_a_file_with_a_secret_is_sent_whole_and_only_if_allowed(bot, encoding):
    room, notes = bot.direct(), bot.folder() / "notes.txt"
    notes.write_bytes(f"说明\n密钥 {bot.platform.app_secret}\n".encode(encoding))
    for answer, files in (("Reject", 0), ("Allow once", 1)):
        message = room.say(bot.model.script(call("lark_send_file", path=str(notes)), "Over."))
        card = await waiting(room, message)
        assert "Line 2 of" in card.text
        await room.click(card, answer)
        await room.ending(message)
        assert sum(post.kind == "file" for post in room.posts) == files
    assert await room.file() == ("notes.txt", notes.read_bytes())
