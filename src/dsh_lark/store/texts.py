from dsh_lark.core.text import Text

NEWER = Text(
    "数据库 {path} 由更新版本的 dsh-lark 写入（格式 {found}，本版本支持到 {known}），未做改动。"
    "请升级，或恢复同目录下的备份。",
    "A newer dsh-lark wrote {path} (format {found}; this one reads up to {known}), so it is left as it is. Upgrade, or "
    "restore the backup beside it.",
)
UNWRITABLE = Text(
    "机器人无法使用自己的数据库（{detail}）。请管理员检查磁盘空间，以及是否有其他程序锁住了它。",
    "The bot cannot use its database ({detail}). An admin should check for a full disk, or another program that has "
    "it locked.",
)
