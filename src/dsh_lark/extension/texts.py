from dsh_lark.core.chat import AccessLevel
from dsh_lark.core.text import Text

UNKNOWN = Text("无法识别命令 /{name}。", "There is no command /{name}.")
DID_YOU_MEAN = Text("你是想输入 {match} 吗？", "Did you mean {match}?")
SEE_HELP = Text("发送 /help 查看全部命令。", "Send /help for the list.")
USAGE = Text("用法：{usage}（{help}）", "Usage: {usage} ({help})")
MISSING = Text("缺少参数 {name}。", "{name} is missing.")
SURPLUS = Text("多余的内容：{text}", "Unexpected extra text: {text}")
NOT_A_CHOICE = Text("「{text}」不是可选的值。", '"{text}" is not one of the choices.')
NEEDS_LEVEL = Text("/{name} 需要{role}权限。请联系管理员。", "/{name} is for the {role} role and above. Ask an admin.")
LEVELS = {
    AccessLevel.STRANGER: Text("陌生人", "stranger"),
    AccessLevel.MEMBER: Text("群成员", "member"),
    AccessLevel.USER: Text("授权用户", "allowed user"),
    AccessLevel.ADMIN: Text("管理员", "admin"),
}
CONFIRM = Text("确认", "Confirm")
OR_TYPE = Text("也可以发送 {line:code}", "Or send {line:code}")
TOO_LONG = Text(
    "这条命令最多 {limit} 个字符，请缩短后重发。", "This command takes up to {limit} characters. Shorten it."
)
TWICE = Text("{name} 出现了两次。", "{name} is given twice.")
NO_VALUE = Text("{name} 后面缺少内容。", "{name} needs a value.")
KEY_IN_GROUP = Text(
    "这看起来是密钥，我没有保存它。群里的人都可能已经看到：请撤回消息，到服务商处作废并更换密钥，"
    "再由管理员在私聊里发送 /key set。",
    "That looks like a key, and I did not save it. Everyone in this group may have seen it: recall the message and "
    "rotate the key with its provider. An admin can then send /key set in a direct chat.",
)
BARE_KEY = Text(
    "这看起来是密钥，我没有保存，也没有发给模型。请撤回这条消息；管理员可发送 /key set，在密码框里输入。",
    "That looks like a key, so I neither saved it nor sent it to the model. Recall the message. An admin can send "
    "/key set and use its password field.",
)
DIRECT_ONLY = Text(
    "/{name} 涉及不宜在群里公开的内容，请在与我的私聊里发送。",
    "/{name} deals with things that a group should not see, so send it in a direct chat with me.",
)
IF_A_KEY = Text(
    "我没有保存任何内容。如果消息里有密钥，请撤回消息，并到服务商处作废和更换密钥。",
    "Nothing was saved. If your message holds a key, recall it and rotate the key with its provider.",
)
FOR_EVERYONE = Text("对本群所有人生效。", " This applies to everyone in this group.")
FOR_THIS_THREAD = Text("仅对这个话题生效。", " This applies to this thread only.")
FOR_YOU = Text("仅对你自己生效。", " This applies to you only.")
LOCKED = {
    "permission": Text(
        "管理员把这里设成了只读，只有管理员可以更改。请联系管理员。",
        "An admin made this read-only, so only an admin can change that. Ask one.",
    ),
    "role": Text(
        "这里的角色是管理员设置的，只有管理员可以更改。请联系管理员。",
        "An admin chose the role here, so only an admin can change it. Ask one.",
    ),
}
BAD_ARGUMENTS = Text("参数有误：{detail}", "Invalid arguments: {detail}")
LOOK_AGAIN = Text(
    "**还没有执行。** 确认码不对，或情况已有变化，请核对后再确认。",
    "**Nothing was done yet.** That code is wrong or things have changed since, so look again and confirm.",
)
NONE = Text("无", "none")

# The titles in help that several features share.
CONVERSATION = Text("对话", "Conversation")
SUPERVISION = Text("监督", "Supervision")
REVIEW = Text("审阅与交付", "Review and ship")
SESSIONS = Text("会话", "Sessions")
STATUS = Text("状态与用量", "Status and usage")
