from dsh_lark.core.text import Text

UNREADABLE = Text(
    "无法读取 {path}：{detail}。请修正该文件，或移走它后重新运行 `dsh-lark setup`。",
    "Cannot read {path}: {detail}. Correct the file, or move it away and run `dsh-lark setup` again.",
)
BAD_SETTING = Text(
    "设置 {name} 无效：{detail}。请修正后重试。", "{name} is invalid: {detail}. Correct it and try again."
)
NOT_SET_UP = Text(
    "还没有配置飞书应用。请运行 `dsh-lark setup`，或设置 DSH_LARK_APP_ID 和 DSH_LARK_APP_SECRET。",
    "No Feishu/Lark app is configured. Run `dsh-lark setup`, or set DSH_LARK_APP_ID and DSH_LARK_APP_SECRET.",
)
NO_APP_SECRET = Text(
    "找不到应用 {app_id} 的 App Secret。请解锁系统钥匙串、设置 DSH_LARK_APP_SECRET，或重新运行 `dsh-lark setup`。",
    "The secret of app {app_id} was not found. Unlock the keyring, set DSH_LARK_APP_SECRET, or run `dsh-lark setup` "
    "again.",
)
WORKSPACE_HOLDS_HOME = Text(
    "工作区 {path:code} 与机器人的数据目录 {home:code} 重叠，智能体将能改写访问名单。请换一个项目目录。",
    "The workspace {path:code} overlaps the bot's own folder {home:code}, so the agent could edit the access lists. "
    "Choose a project folder instead.",
)
LAST_ADMIN = Text(
    "不能移除最后一位管理员。请先添加另一位管理员。", "The last admin cannot be removed. Add another admin first."
)
LISTED_IN_SETTINGS = Text(
    "{id} 写在 DSH_LARK_{name} 里。请从该设置中删除并重启。",
    "{id} is listed in DSH_LARK_{name}. Remove it there and restart.",
)
