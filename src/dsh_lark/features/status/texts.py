from dsh_lark.core.text import Text

HELP_STATUS = Text("这个聊天的状态", "the state of this chat")
STATUS_TITLE = Text("状态", "Status")
NO_SESSION = Text("下一条消息时开始", "starts with the next message")
RUNNING = Text("任务 #{number} 运行中，{queued} 条等待", "job #{number} is running, {queued} waiting")
IDLE = Text("没有任务在运行，{queued} 条等待", "nothing is running, {queued} waiting")
ONLY_BACKGROUND = Text("只有后台任务在运行，{queued} 条等待", "only background work is running, {queued} waiting")
RUNNING_ELSEWHERE = Text(
    "{queued} 条等待；本聊天的其他会话里有 {count} 个任务在运行",
    "{queued} waiting; {count:task|tasks} running elsewhere in this chat",
)
CONNECTED = Text("已连接，{age}前收到数据", "connected, last heard {age} ago")
RECONNECTING = Text("正在重连，{age}前收到数据", "reconnecting, last heard {age} ago")
REFRESH = Text("刷新", "Refresh")
AS_OF = Text("更新于 {time}，也可以再次发送 /status", "As of {time}. Sending /status again also refreshes it.")
LINE = Text("**{label}** {value}", "**{label}** {value}")
SESSION = Text("会话", "Session")
SESSION_ID = Text("{id:code}", "{id:code}")
QUEUE = Text("队列", "Queue")
CONNECTION = Text("连接", "Connection")
