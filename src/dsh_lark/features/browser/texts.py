from dsh_lark.core.text import Text

SECTION = Text("浏览器与聊天接力", "Between browser and chat")
HELP_LIST = Text("列出工作区里的会话，包括浏览器里的", "list the workspace's sessions, the browser's included")
HELP_BIND = Text("在这里继续其中一个会话", "continue one of them here")
HELP_UNBIND = Text("不再在这里显示浏览器发起的任务", "stop showing the browser's tasks here")
TITLE = Text("工作区里的会话", "Sessions in this workspace")
LINE = Text("{number}. **{title}** · {time}", "{number}. **{title}** · {time}")
BIND = Text("绑定", "Bind")
UNBIND = Text("解除绑定", "Unbind")
HINT = Text(
    "只显示最近 {most} 个。也可以发送 `/session bind 序号` 或 `/session unbind`。",
    "Up to {most}, newest first. You can also send `/session bind N` or `/session unbind`.",
)
NONE_HERE = Text(
    "{path:code} 里还没有可绑定的会话。请先在浏览器里开始一个（本机运行 `dsh-lark web` 获取地址），或用 `/cd` 换目录。",
    "{path:code} has no session to bind yet. Start one in the browser (`dsh-lark web` prints the address), or `/cd` "
    "to another folder.",
)
NO_SUCH_SESSION = Text(
    "没有这个会话，或它正被另一个聊天使用。发送 `/session` 查看列表。",
    "There is no such session, or another chat is using it. Send `/session` for the list.",
)
CONFIRM_TITLE = Text("绑定这个会话？", "Bind this session?")
CONFIRM = Text(
    "这里的消息将继续会话 **{title}**。能在这里使用机器人的人，都可以让它说出该会话的全部历史。",
    "Messages here will continue **{title}**. Whoever may use the bot here can ask it for all of that history.",
)
PUSHED = Text(
    "在浏览器里发起的任务及其回答也会显示在这里。",
    "Tasks that start in the browser will appear here too, with their answers.",
)
NO_WORKTREE = Text(
    "此后这里将直接在仓库目录里工作，不再使用独立的工作树。",
    "From then on this chat works in the repository's own folder, not in a separate worktree.",
)
BOUND = Text(
    "已绑定 **{title}**，直接发消息即可继续。发送 `/session unbind` 解除。",
    "Bound to **{title}**. Send a message to continue it, or `/session unbind` to unbind it.",
)
UNUSABLE = Text(
    "这个会话的记录已损坏或丢失。可用 `/resume` 回到之前的会话，或发送 `/new`。",
    "That session's log is damaged or gone. Go back to an earlier one with `/resume`, or send `/new`.",
)
UNBOUND = Text(
    "已解除绑定，浏览器发起的任务不再显示在这里。这里的消息仍会继续该会话，发送 `/new` 可开始新会话。",
    "Unbound: the browser's tasks no longer appear here. Messages still continue that session until you send `/new`.",
)
NOT_BOUND = Text(
    "这里没有绑定会话。发送 `/session` 查看列表。", "No session is bound here. Send `/session` for the list."
)
