"""Files and a key, to give to the bot."""

import io

import qrcode

NOTES = "部署说明：先备份数据库，再重启服务。\r\n第二行：检查日志。\r\n"


def picture():
    data = io.BytesIO()
    qrcode.make("x").convert("RGB").save(data, "PNG")
    return data.getvalue()


def file_content(bot, name, data):
    return {"file_key": bot.world.add_file(name, data), "file_name": name}


KEY = "acme.0123456789.private"
"""It has no well-known shape, so nothing masks it by luck."""
