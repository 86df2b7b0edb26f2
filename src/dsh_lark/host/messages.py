from dsh_lark.core.text import Text

ALREADY_CONNECTED = Text(
    "已有另一个 dsh-lark 进程连接着这个应用（锁：{path}）。请先停止它。",
    "Another dsh-lark process is already connected as this app (lock: {path}). Stop that one first.",
)
CANNOT_START = Text(
    "无法启动 {program:code}：{detail}。请检查命令设置，或重新安装 dsh-lark。",
    "Cannot start {program:code}: {detail}. Check the command setting, or reinstall dsh-lark.",
)
