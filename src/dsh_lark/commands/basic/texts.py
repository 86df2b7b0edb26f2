from dsh_lark.core.text import Text

CONVERSATION = Text("对话", "Conversation")
JOBS_SECTION = Text("任务记录", "Jobs")
HELP_HELP = Text("列出命令，或查看某个命令的用法", "list the commands, or explain one")
HELP_NEW = Text("开始新会话，文件保持不变", "start a new session; files stay as they are")
HELP_STOP = Text("停止当前任务及其子任务", "stop the running task, its subagents and its background work")
HELP_DENSITY = Text("卡片显示多少细节", "how much a card shows")
HELP_TIMEOUT = Text("无响应多少分钟后终止任务", "minutes of silence after which a task is stopped")
HELP_QUEUE = Text("排到当前任务之后运行；不带内容则查看队列", "run this after the current task; alone, show the queue")
HELP_JOBS = Text("最近的消息及其结果", "recent messages and what became of them")
HELP_JOBS_SHOW = Text("再次发送某个任务的回答", "send a job's answer again")
HELP_JOBS_RETRY = Text("重新运行某个任务", "run a job again")
HELP_JOBS_CONTINUE = Text("从中断处继续某个任务", "carry on from where a job was cut short")
HELP_JOBS_RUN = Text("运行一条等待确认的旧消息", "run an old message that is waiting for a go-ahead")
HELP_JOBS_CANCEL = Text("取消尚未开始的任务", "cancel a job that has not started")

HELP_TITLE = Text("dsh-lark 用法", "Using dsh-lark")
HELP_INTRO = Text(
    "直接发消息就能派任务，群里需要 @ 我。任务运行时再发消息可以补充要求。",
    "Send a message to start a task; in a group, mention me. While it runs, another message steers it.",
)
HELP_LINE = Text("- {usage:code}：{help}", "- {usage:code}: {help}")
NO_SUCH_HELP = Text(
    "没有你能用的 /{name} 命令。发送 /help 查看全部。", "You have no /{name} command. Send /help for the list."
)
NEW_SESSION = Text("已开始新会话，文件保持不变。", "New session started. Your files are unchanged.")
STOPPED = Text("已停止。", "Stopped.")
NOTHING_RUNNING = Text("没有正在运行的任务。", "Nothing is running.")
STOP_TOO_OLD = Text(
    "这条 /stop 早于当前任务，未生效。如要停止，请重发。",
    "That /stop is older than the running task, so it did nothing. Send it again to stop this one.",
)
NOT_YOURS = Text("只有发起人或管理员可以操作这个任务。", "Only the person who started it, or an admin, can do that.")
DENSITY = Text(
    "卡片密度：{density}。可选 compact、standard、detailed。",
    "Card density: {density}. The choices are compact, standard and detailed.",
)
TIMEOUT = Text("无响应 {time}后终止任务。", "A task is stopped after {time} of silence.")
NO_TIMEOUT = Text("任务不会因无响应而终止。", "Tasks are never stopped for being silent.")

QUEUE_TITLE = Text("队列", "Queue")
QUEUE_EMPTY = Text("队列是空的。", "The queue is empty.")
JOBS_TITLE = Text("最近的任务", "Recent jobs")
NO_JOBS = Text("这里还没有任务。", "There are no jobs here yet.")
JOB_LINE = Text("**#{number}** {state} · {time}  \n{text}", "**#{number}** {state} · {time}  \n{text}")
JOBS_HINT = Text(
    "`/jobs show N` 查看回答，`/jobs retry N` 重新运行。",
    "`/jobs show N` sends an answer again, and `/jobs retry N` reruns a job.",
)
NO_SUCH_JOB = Text(
    "这里没有任务 #{number}。发送 /jobs 查看列表。", "There is no job #{number} here. Send /jobs for the list."
)
NO_ANSWER = Text("#{number}：{state}，没有保存的回答。{reason}", "#{number}: {state}, with no stored answer. {reason}")
NOT_ENDED = Text(
    "#{number} 还没有结束，或不能重新运行。发送 /jobs 查看。",
    "#{number} has not ended, or cannot run again. Send /jobs to see it.",
)
ALREADY_AGAIN = Text(
    "#{number} 已经重新运行过了。发送 /jobs 查看。", "#{number} was already run again. Send /jobs to see it."
)
NOT_WAITING = Text(
    "#{number} 已经开始或结束了。发送 /jobs 查看。", "#{number} has already started or ended. Send /jobs to see it."
)
STARTED = Text("已开始。", "Started.")
STATES = {
    "received": Text("📥 已收到", "📥 Received"),
    "held": Text("❓ 等待确认", "❓ Awaiting a go-ahead"),
    "kept": Text("📎 等待说明", "📎 Awaiting instructions"),
    "queued": Text("⏳ 排队中", "⏳ Queued"),
    "running": Text("▶️ 运行中", "▶️ Running"),
    "answered": Text("📤 等待送达", "📤 Awaiting delivery"),
    "steered": Text("↪️ 已并入任务", "↪️ Joined a task"),
    "attached": Text("📎 已随消息提交", "📎 Sent with a message"),
    "cancelled": Text("🚫 已取消", "🚫 Cancelled"),
    "refused": Text("🚫 未运行", "🚫 Not run"),
}
ARCHIVED = Text(
    "#{number} 已归档。发送 /archive list 查找。", "#{number} has been archived. Send /archive list to find it."
)
