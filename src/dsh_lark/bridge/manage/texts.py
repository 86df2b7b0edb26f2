from dsh_lark.core.text import Text

ROLE_GONE = Text(
    "这里使用的角色 {id} 已被删除。请用 /role set 另选一个，或发送 /role clear。",
    "The role {id}, which is in use here, was removed. Choose another with /role set, or send /role clear.",
)
MODEL_GONE = Text(
    "这里使用的模型 {name} 已被删除。请用 /model 重新选择。",
    "The model {name}, which is in use here, was removed. Choose another with /model.",
)

BAD_URL = Text(
    "无法识别这个服务地址。请填写形如 https://api.example.com/v1 的地址，不要带账号、密码或查询参数。",
    "That is not a base URL. Give one such as https://api.example.com/v1, with no user, password or query.",
)
NOT_PUBLIC = Text(
    "{host} 是内网地址或未使用 HTTPS，我没有访问它。若这是你自己的模型服务（或代理的虚拟 IP），"
    "请管理员在本机把它加入 DSH_LARK_LOCAL_MODEL_HOSTS 后重启。",
    "{host} is a private address or lacks HTTPS, so I did not contact it. If it is your own model server (or a "
    "proxy's fake IP), an admin can list it in DSH_LARK_LOCAL_MODEL_HOSTS and restart.",
)
UNKNOWN_HOST = Text(
    "无法解析主机 {host}。请检查拼写；若只有代理能解析它，请管理员在本机把它加入 DSH_LARK_LOCAL_MODEL_HOSTS。",
    "The host {host} was not found. Check its spelling. If only a proxy can resolve it, an admin can list "
    "it in DSH_LARK_LOCAL_MODEL_HOSTS.",
)
ROUTE_UNREACHABLE = Text(
    "连不上 {url}（{detail}），未保存。请检查地址和本机网络。",
    "{url} is unreachable ({detail}), so nothing was saved. Check the address and this machine's network.",
)
KEY_REJECTED = Text(
    "{url} 不接受该密钥（HTTP {status}），未保存。请核对密钥后重试。",
    "{url} rejected the key (HTTP {status}), so nothing was saved. Check the key and try again.",
)
ROUTE_REFUSED = Text(
    "{url} 没有以流式回复 {model} 的请求（HTTP {status} {detail}），未保存。请核对地址、协议、模型名和账户余额。",
    "{url} did not stream a reply from {model} (HTTP {status} {detail}), so nothing was saved. Check the address, "
    "protocol, model id and the account's credit.",
)

NOTHING_TO_ARCHIVE = Text("这里还没有可归档的对话。", "There is no conversation to archive here yet.")
ARCHIVE_TITLE = Text("截至任务 #{last} 的对话", "Transcript up to job #{last}")

BAD_TIMETABLE = Text(
    "「{text}」不是有效的时间表。可以写「每天 9:00」「工作日 18:30」「每周一 10:00」「@hourly」（24 小时制），"
    "或五段 cron 表达式（分 时 日 月 周），例如：/cron add 0 9 * * 1-5 汇总昨天的提交",
    '"{text}" is not a timetable. Write "daily 9:00", "weekdays 18:30", "mon 10:00" (24-hour clock), "@hourly", or '
    "cron's five fields (minute hour day month weekday), as in: /cron add 0 9 * * 1-5 Sum up yesterday's commits",
)
CREATOR_GONE = Text(
    "定时任务 {number} 已暂停：创建者已不是授权用户。管理员可发送 /cron remove {number} 删除。",
    "Schedule {number} is paused, because its creator is no longer an allowed user. An admin can send /cron remove "
    "{number}.",
)
OTHER_WORKSPACE = Text(
    "它是为 {path} 添加的，而这里的工作区已经换了。请用 /cd 切换回去，或发送 /cron remove {number} 后重新添加。",
    "It was added for {path}, and the workspace here has changed. Go back with /cd, or send /cron remove {number} "
    "and add it again.",
)
SKIPPED = Text("定时任务 {number} 本次未运行：{reason}", "Schedule {number} did not run this time: {reason}")

TOO_MANY_PROVIDERS = Text(
    "最多 {providers} 个提供方，每个最多 {models} 个模型。请先删除不用的。",
    "The limit is {providers} providers of {models} models each. Remove some first.",
)
KEY_STAYS = Text(
    "原来的密钥不会发往另一个主机，请重新输入。", "The old key is not sent to another host, so enter it again."
)
