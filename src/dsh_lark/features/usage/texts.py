from dsh_lark.core.text import Text

HELP_USAGE = Text(
    "最近 N 天的 token 用量，以及本月的平台调用次数", "tokens over N days, and this month's platform calls"
)
HELP_COMPACT = Text("压缩会话的上下文", "summarise the session's history to free context")
CONTEXT = Text("{used} token", "{used} tokens")
CONTEXT_OF = Text("{used} / {size} token（{share}）", "{used} of {size} tokens ({share})")
USAGE_TITLE = Text("用量", "Usage")
DAYS_RANGE = Text("天数须在 1 到 {most} 之间，例如 /usage 7。", "Give 1 to {most} days, as in /usage 7.")
TOKENS_HERE = Text(
    "本聊天最近 {days} 天：输入 {input} token，输出 {output} token",
    "This chat, last {days:day|days}: {input} tokens in, {output} out",
)
TOKENS_EVERYWHERE = Text(
    "所有聊天最近 {days} 天：输入 {input} token，输出 {output} token",
    "All chats, last {days:day|days}: {input} tokens in, {output} out",
)
CALLS = Text("本月平台调用：{calls} 次", "Platform calls this month: {calls}")
CALLS_OF = Text("本月平台调用：{calls} / {quota} 次", "Platform calls this month: {calls} of {quota}")
SLOWED_DOWN = Text(
    "为节省额度，卡片刷新间隔已放宽到 {factor} 倍。若套餐额度更高，请设置 `DSH_LARK_MONTHLY_QUOTA`。",
    "To make the quota last, cards update {factor} times less often. If your plan allows more, set "
    "`DSH_LARK_MONTHLY_QUOTA`.",
)
CONTEXT_LABEL = Text("上下文", "Context")
