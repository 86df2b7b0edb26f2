from dsh_lark.core.text import Text

SECTION = Text("状态与用量", "Status and usage")
HELP_STATUS = Text("这个聊天的状态", "the state of this chat")
HELP_USAGE = Text(
    "最近 N 天的 token 用量，以及本月的平台调用次数", "tokens over N days, and this month's platform calls"
)
HELP_COMPACT = Text("压缩会话的上下文", "summarise the session's history to free context")
HELP_GOAL = Text(
    "设定目标，让智能体持续推进；也可以用 `edit`、`pause`、`resume`、`clear`",
    "set a goal that the agent keeps working on; also `edit`, `pause`, `resume`, `clear`",
)
GOAL_PAUSED = Text(
    "已停止当前一轮，目标随之暂停。发送 /goal resume 继续。",
    "The running turn is stopped, which pauses the goal. Send /goal resume to go on.",
)

STATUS_TITLE = Text("状态", "Status")
STATUS = Text(
    "**工作区** {workspace:code}  \n**分支** {branch}  \n**模型** {model}  \n**角色** {role}  \n"
    "**权限** {permission}  \n**沙箱** {sandbox}  \n"
    "**会话** {session:code}  \n**上下文** {context}  \n**队列** {queue}  \n"
    "**连接** {connection}",
    "**Workspace** {workspace:code}  \n**Branch** {branch}  \n**Model** {model}  \n**Role** {role}  \n"
    "**Permission** {permission}  \n**Sandbox** {sandbox}  \n"
    "**Session** {session:code}  \n**Context** {context}  \n**Queue** {queue}  \n"
    "**Connection** {connection}",
)
SANDBOX_LIFTED = Text("已为你的任务关闭", "off for your tasks")
NONE = Text("无", "none")
UNKNOWN = Text("未知", "unknown")
NO_SESSION = Text("下一条消息时开始", "starts with the next message")
CONTEXT = Text("{used} token", "{used} tokens")
CONTEXT_OF = Text("{used} / {size} token（{share}）", "{used} of {size} tokens ({share})")
RUNNING = Text("任务 #{number} 运行中，{queued} 条等待", "job #{number} is running, {queued} waiting")
IDLE = Text("没有任务在运行，{queued} 条等待", "nothing is running, {queued} waiting")
CONNECTED = Text("已连接，{age}前收到数据", "connected, last heard {age} ago")
RECONNECTING = Text("正在重连，{age}前收到数据", "reconnecting, last heard {age} ago")
REFRESH = Text("刷新", "Refresh")
AS_OF = Text("更新于 {time}，也可以再次发送 /status", "As of {time}. Sending /status again also refreshes it.")

USAGE_TITLE = Text("用量", "Usage")
DAYS_RANGE = Text("天数须在 1 到 {most} 之间，例如 /usage 7。", "Give 1 to {most} days, as in /usage 7.")
TOKENS_HERE = Text(
    "本聊天最近 {days} 天：输入 {input} token，输出 {output} token",
    "This chat, last {days:day|days}: {input} tokens in, {output} out",
)
TOKENS_EVERYWHERE = Text(
    "所有聊天最近 {days} 天：输入 {input} token，输出 {output} token",
    "All chats, last {days:day|days}: {input} tokens in, {output} out",
)
CALLS = Text("本月平台调用：{calls} 次", "Platform calls this month: {calls}")
CALLS_OF = Text("本月平台调用：{calls} / {quota} 次", "Platform calls this month: {calls} of {quota}")
SLOWED_DOWN = Text(
    "为节省额度，卡片刷新间隔已放宽到 {factor} 倍。若套餐额度更高，请设置 `DSH_LARK_MONTHLY_QUOTA`。",
    "To make the quota last, cards update {factor} times less often. If your plan allows more, set "
    "`DSH_LARK_MONTHLY_QUOTA`.",
)
