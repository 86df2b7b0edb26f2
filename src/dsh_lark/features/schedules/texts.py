from dsh_lark.core.text import Text

SECTION = Text("定时任务", "Schedules")
HELP_LIST = Text("列出定时任务", "list the schedules")
HELP_ADD = Text(
    "定时运行任务，时间可写 `每天 9:00`、`工作日 18:30` 或 `0 9 * * 1`",
    "run a prompt on a timetable, such as `daily 9:00`, `weekdays 18:30` or `0 9 * * 1`",
)
HELP_PAUSE = Text("暂停定时任务", "pause a schedule")
HELP_RESUME = Text("恢复定时任务", "resume a schedule")
HELP_REMOVE = Text("删除定时任务", "remove a schedule")
HELP_ZONE = Text("你的时区，如 `Asia/Shanghai` 或 `UTC+8`", "your time zone, such as `Europe/Berlin` or `UTC+8`")
ADDED = Text(
    "已添加定时任务 {number}（{expression}），{next}。时区不对可用 /cron zone 修改。",
    "Schedule {number} is added ({expression}), {next}. If that is not your time zone, set it with /cron zone.",
)
NEXT = Text("下次 {time}", "next at {time}")
PAUSED = Text("已暂停", "paused")
LINE = Text("**{number}** {text}  \n{expression:code} · {zone}", "**{number}** {text}  \n{expression:code} · {zone}")
WAS_SKIPPED = Text("定时任务 {number} 上次未运行：{reason}", "Schedule {number} did not run last time: {reason}")
PAUSE = Text("暂停", "Pause")
RESUME = Text("恢复", "Resume")
LIST_HINT = Text(
    "也可以发送 `/cron pause 编号`、`/cron resume 编号` 或 `/cron remove 编号`。",
    "Or send `/cron pause N`, `/cron resume N` or `/cron remove N`.",
)
NO_SCHEDULES = Text(
    "这里没有定时任务。例如：/cron add 工作日 9:00 汇总昨天的提交",
    "There are no schedules here. Try: /cron add weekdays 9:00 Sum up yesterday's commits",
)
WAS_PAUSED = Text("定时任务 {number} 已暂停。", "Schedule {number} is paused.")
RESUMED = Text("定时任务 {number} 已恢复，{next}。", "Schedule {number} is resumed, {next}.")
REMOVED = Text("定时任务 {number} 已删除。", "Schedule {number} is removed.")
ZONE = Text(
    "你的定时任务、用量统计和归档按这个时区计时：现在是 {time}。",
    "Your schedules, usage and archives follow this clock: it is now {time}.",
)
NO_SUCH_ZONE = Text(
    "无法识别这个时区。请写地区/城市或时差，如 Asia/Shanghai、UTC+8。{hint}",
    "That is not a time zone. Give a region and city or an offset, such as Europe/Berlin or UTC+8.{hint}",
)
NEEDS_PROMPT = Text(
    "请在时间之后写上要做的事（最多 {limit} 个字符）。",
    "After the timetable, say what to do, in up to {limit} characters.",
)
NOT_A_COMMAND = Text(
    "定时任务只能向智能体发消息，不能运行斜杠命令。请用文字描述任务。",
    "A schedule sends the agent a prompt, and cannot run a slash command. Describe the task in words.",
)
TOO_MANY = Text(
    "每个聊天最多 {limit} 个定时任务。请先用 /cron remove 删除一些。",
    "A chat has up to {limit} schedules. Use /cron remove first.",
)
NO_SUCH_SCHEDULE = Text(
    "这里没有定时任务 {number}。发送 /cron list 查看。", "There is no schedule {number} here. See /cron list."
)
NOT_YOURS = Text("只有创建者或管理员可以修改它。", "Only its creator or an admin can change it.")
SIX_FIELDS = Text(
    "cron 表达式只有五段（分 时 日 月 周）。请去掉秒或年。",
    "A cron expression has five fields: minute hour day month weekday. Leave out the seconds or the year.",
)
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
SKIPPED = Text(
    "定时任务 {number} 本次未运行：{reason}\n之后因同样原因跳过时不再提醒，可用 /cron list 查看。",
    "Schedule {number} did not run this time: {reason}\nFurther skips for this reason show only in /cron list.",
)
