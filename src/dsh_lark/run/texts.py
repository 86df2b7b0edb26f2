from dsh_lark.core.text import Text

TIMED_OUT = Text(
    "智能体 {time}没有任何响应，已终止。可以重试，或用 `/timeout` 调整时限。",
    "The agent showed no sign of life for {time}, so it was stopped. Retry, or change the limit with `/timeout`.",
)
IN_FILE = Text("回答较长，完整内容见下方文件。", "The answer is long: the file below has all of it.")
AS_TEXT = Text("卡片无法显示这段回答，已改为单独发送。", "A card cannot show this answer, so it follows separately.")
KEPT_LOCALLY = Text(
    "{reason} 回答已保存在本机：{path:code}", "{reason} The answer is kept on the bot's machine: {path:code}"
)
ALERT = Text("{ending}（用时 {time}）", "{ending} after {time}")
WAITING_ALERT = Text("{title}（见上方卡片）", "{title} (see the card above)")

MEMBER_SHELL = Text("群成员发起的命令需要管理员批准。", "A group member's command needs an admin's approval.")
MEMBER_OUTSIDE = Text(
    "群成员的任务要访问工作区之外的路径。", "A group member's task wants a path outside the workspace."
)
NO_SANDBOX = Text(
    "本机没有可用的沙箱，这一步不受任何限制。", "This machine has no sandbox, so nothing confines this step."
)
TOOL_NOT_ALLOWED = Text(
    "发起人的身份不能使用 {name}。请让管理员来发起。",
    "The person who asked may not use {name}. An admin can ask instead.",
)
HIDDEN_PATH = Text(
    "这个路径对智能体是隐藏的，里面可能有密钥或其他聊天的内容。",
    "This path is hidden from the agent, since it may hold keys or another chat's data.",
)
UNCONFINED_READS = Text(
    "本机的沙箱挡不住读取，这一步能读到密钥。",
    "This machine's sandbox does not confine reads, so this step could read keys.",
)
CANNOT_CONFINE = Text(
    "机器人无法限制当前智能体能读到什么，因此只有管理员可以使用。请管理员改用 DSH_LARK_ADAPTER=sdk 后重启。",
    "The bot cannot limit what this agent reads, so only admins may use it. Ask one to restart with "
    "DSH_LARK_ADAPTER=sdk.",
)
UNCONFINED_WRITE = Text("这次写入超出了当前的权限范围。", "This write goes beyond the current permission.")
CANNOT_ENFORCE_MEMBER = Text(
    "当前适配器无法限制群成员的操作。请让管理员用 `/invite user` 把你加为授权用户。",
    "This adapter cannot restrict what a group member's task does. Ask an admin to add you with `/invite user`.",
)

VERDICTS = {
    "allow": Text("✅ 已允许一次", "✅ Allowed once"),
    "hour": Text("✅ 已允许 1 小时", "✅ Allowed for 1 hour"),
    "similar": Text("✅ 已允许同类命令 1 小时", "✅ Commands like it allowed for 1 hour"),
    "task": Text("✅ 已允许本任务在沙箱内的所有命令", "✅ All of this task's sandboxed commands allowed"),
    "reject": Text("🚫 已拒绝", "🚫 Rejected"),
    "granted": Text("✅ 按已有授权放行", "✅ Allowed by a grant"),
    "revoked": Text("↩️ 授权已撤销", "↩️ Grant revoked"),
    "expired": Text("⌛ 已失效", "⌛ Expired"),
    "approve": Text("✅ 计划已批准", "✅ Plan approved"),
    "feedback": Text("💬 已提出修改意见", "💬 Feedback given"),
    "answer": Text("✅ 已回答", "✅ Answered"),
    "set": Text("⚙️ 已设置", "⚙️ Set"),
}
WITH_WORDS = Text("{verdict}：{words}", "{verdict}: {words}")
IN_BROWSER = Text("{verdict}（在浏览器中）", "{verdict} (in the browser)")
TOO_MANY_QUESTIONS = Text(
    "一张卡片最多放 {questions} 个问题、共 {options} 个选项。请分几次提问。",
    "A card holds 1 to {questions} questions with {options} options in all. Ask in several rounds.",
)
PROMPT_OVER = Text("这个请求已经处理过或已失效。", "That request was already settled, or has expired.")
NOT_YOURS = Text("只有发起人或管理员可以回应这个请求。", "Only the person who asked, or an admin, can answer this.")
ADMIN_DECIDES = Text("这个请求需要管理员批准。", "An admin has to decide this one.")
INCOMPLETE = Text("请回答所有问题后再提交。", "Answer every question, then submit.")
MEMBER_DIRECTS = Text(
    "群成员的任务要设定目标或指挥后台任务，需要管理员批准。",
    "A group member's task wants to set a goal or direct background work, which needs an admin's approval.",
)
LIMITED_BY_BACKGROUND = Text(
    "另一个人的后台任务还在运行，本轮沿用对方更低的权限。可用 `/stop` 结束它。",
    "Someone else's background work is still running, so this turn has their lower rights. `/stop` ends that work.",
)
WHICH_PROMPT = Text(
    "有多张卡片在等待回应。请点按钮，或引用对应的卡片再回复。",
    "More than one card is waiting. Use its buttons, or quote the card that you mean.",
)
SAFE_MODE_KILLED = Text(
    "守护进程意外退出，安全模式的任务已中断，可能只完成了一部分。如需继续，请再次发送 /safemode。",
    "The guardian ended unexpectedly, so this safe-mode task was cut short and may be partly done. Send /safemode "
    "again to go on.",
)
