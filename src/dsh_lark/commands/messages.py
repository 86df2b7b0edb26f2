from dsh_lark.core.chat import Role
from dsh_lark.core.text import Text

UNKNOWN = Text("无法识别命令 /{name}。", "/{name} is not a command I can run.")
DID_YOU_MEAN = Text("你是想输入 {match} 吗？", "Did you mean {match}?")
SEE_HELP = Text("发送 /help 查看全部命令。", "Send /help for the list.")
USAGE = Text("用法：{usage}（{help}）", "Usage: {usage} ({help})")
MISSING = Text("缺少参数 {name}。", "{name} is missing.")
SURPLUS = Text("多余的内容：{text}", "This is more than the command takes: {text}")
NOT_A_CHOICE = Text("「{text}」不是可选的值。", '"{text}" is not one of the choices.')
NEEDS_ROLE = Text("/{name} 需要{role}权限。请联系管理员。", "/{name} is for the {role} role and above. Ask an admin.")
ROLES = {
    Role.STRANGER: Text("陌生人", "stranger"),
    Role.MEMBER: Text("群成员", "member"),
    Role.USER: Text("授权用户", "allowed user"),
    Role.ADMIN: Text("管理员", "admin"),
}
CONFIRM = Text("确认", "Confirm")
OR_TYPE = Text("也可以发送 {line:code}", "Or send {line:code}")
