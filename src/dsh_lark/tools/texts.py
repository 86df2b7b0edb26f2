from dsh_lark.core.text import Text

OTHER_CHAT = Text("智能体想给另一个聊天发消息。", "The agent wants to send a message to another chat.")
NOT_APPROVED = Text("用户没有批准。", "The user did not approve this.")
NOT_ANSWERED = Text("没有人回答。", "Nobody answered.")
BAD_ARGUMENTS = Text("参数有误：{detail}", "Invalid arguments: {detail}")
OUTSIDE = Text(
    "{path} 不是工作区内的普通文件。请先把它复制到工作区。",
    "{path} is not a regular file inside the workspace. Copy it there first.",
)
UNREADABLE = Text("无法读取 {path}：{detail}", "Cannot read {path}: {detail}")
