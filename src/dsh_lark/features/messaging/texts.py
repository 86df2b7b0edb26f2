from dsh_lark.core.text import Text

HELP_NOTIFY = Text("向另一个聊天发消息", "send a message to another chat")
HELP_NOTIFY_LIST = Text("列出可以通知的聊天", "list the chats that can be notified")
NOTIFIED = Text("已发送。", "Sent.")
SCOPES_TITLE = Text("可以通知的聊天", "Chats to notify")
SCOPE_LINE = Text("{key:code}", "{key:code}")
OTHER_CHAT = Text("智能体想给另一个聊天发消息。", "The agent wants to send a message to another chat.")
NOT_APPROVED = Text("用户没有批准。", "The user did not approve this.")
HOLDS_SECRET = Text(
    "{name:code} 的第 {line} 行像是含有密钥或密码。若允许，文件会原样发到这里，聊天里的人都能看到。",
    "Line {line} of {name:code} seems to hold a key or password. If you allow it, the file is sent here unchanged, "
    "for everyone in this chat to see.",
)
SECRET_NOT_SENT = Text(
    "文件未发送：第 {line} 行像是含有密钥或密码，用户没有批准。可以改发一份去掉密钥的副本。",
    "The file was not sent: line {line} seems to hold a secret, and the user did not approve. A copy without its "
    "secrets can be sent.",
)
NOT_ANSWERED = Text("没有人回答。", "Nobody answered.")
OUTSIDE = Text(
    "{path} 不是工作区内的普通文件。请先把它复制到工作区。",
    "{path} is not a regular file inside the workspace. Copy it there first.",
)
UNREADABLE = Text("无法读取 {path}：{detail}", "Cannot read {path}: {detail}")
NO_SUCH_TARGET = Text(
    "找不到聊天 {name}。请使用 oc_ 开头的群 ID，或 /notify list 里列出的一项。",
    "There is no chat {name}. Use a chat id that starts with oc_, or an entry from /notify list.",
)
