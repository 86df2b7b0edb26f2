"""`dsh-lark send`."""

from harness import ADMIN
from samples import NOTES

from dsh_lark.demo.platform.world import BOT_ID


async def test_send_from_a_script(stand_ins, folder):
    (folder / "out.log").write_text("log")
    assert await stand_ins.cli("send", "-", "--file", folder / "out.log", stdin=NOTES.encode("gbk")) == (0, "")
    text, file = stand_ins.world.direct_chat(ADMIN).posts
    assert (text.sender, text.text, file.kind) == (BOT_ID, NOTES.replace("\r", "").strip(), "file")
    code, output = await stand_ins.cli("send", "hello", "--to", "oc_unknown")
    assert code == 1 and "can no longer reach" in output
