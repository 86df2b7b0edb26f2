from dsh_lark.core.text import Text

HELP_TASKS = Text("运行中、等你处理和失败的任务", "what is running, waiting for you or failed")
OPEN_CHAT = Text("打开聊天", "Open the chat")
TASKS = Text("任务", "Tasks")
WAITING_FOR_YOU = Text("**等你处理（{count}）**", "**Waiting for you ({count})**")
RUNNING = Text("**运行和排队中（{count}）**", "**Running and queued ({count})**")
FAILED = Text("**一天内失败的（{count}）**", "**Failed in the last day ({count})**")
PROMPT_LINE = Text("{title} · {id:code}  \n{subject:code}", "{title} · {id:code}  \n{subject:code}")
SHOW_PROMPT = Text("查看并处理", "Review")
RUN = Text("运行", "Run")
NO_TASKS = Text("没有运行中、等你处理或失败的任务。", "Nothing is running, waiting for you or failed.")
TASKS_HINT = Text(
    "也可以发送 `/tasks show 编号`、`/stop N`，或 `/jobs run N`、`/jobs cancel N`、`/jobs retry N`。",
    "Or send `/tasks show ID`, `/stop N`, `/jobs run N`, `/jobs cancel N` or `/jobs retry N`.",
)
THIS_GROUP_ONLY = Text(
    "这里只显示本群的任务。私聊发送 /tasks 可查看全部。",
    "This shows only this group. Send /tasks in a direct chat for every chat.",
)
ANSWER_HINT = Text(
    "在这个聊天里打字回答时，请以 {line:code} 开头。", "To answer by typing in this chat, begin with {line:code}."
)
