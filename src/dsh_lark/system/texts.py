from dsh_lark.core.text import Text

CANNOT_START = Text(
    "无法启动 {program:code}：{detail}。请检查命令设置，或重新安装 dsh-lark。",
    "Cannot start {program:code}: {detail}. Check the command setting, or reinstall dsh-lark.",
)
COMMAND_FAILED = Text("{command:code} 执行失败：{detail}", "{command:code} failed: {detail}")
