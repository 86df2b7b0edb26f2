from dsh_lark.core.text import Text

HELP_NEW = Text("开始新会话，文件保持不变", "start a new session; files stay as they are")
HELP_STOP = Text("停止当前任务及其子任务", "stop the running task, its subagents and its background work")
HELP_DENSITY = Text("卡片显示多少细节", "how much a card shows")
HELP_TIMEOUT = Text("无响应多少分钟后终止任务", "minutes of silence after which a task is stopped")
NEW_SESSION = Text("已开始新会话，文件保持不变。", "New session started. Your files are unchanged.")
STOPPED = Text("已停止。", "Stopped.")
NOTHING_RUNNING = Text("没有正在运行的任务。", "Nothing is running.")
DENSITY = Text(
    "卡片密度：{density}。可选 compact、standard、detailed。",
    "Card density: {density}. The choices are compact, standard and detailed.",
)
TIMEOUT = Text("无响应 {time}后终止任务。", "A task is stopped after {time} of silence.")
NO_TIMEOUT = Text("任务不会因无响应而终止。", "Tasks are never stopped for being silent.")
