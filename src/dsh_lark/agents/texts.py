from dsh_lark.core.text import Text

NOT_RENEWED_YET = Text(
    "仍有任务在运行，本轮沿用之前的密钥和提供方。任务结束（或发送 /stop）后即改用新的。",
    "Work is still running, so this turn keeps the earlier keys and providers. The new ones apply once it ends, or "
    "after /stop.",
)
HEALS_NEXT_TURN = Text(
    "会话日志已损坏。请重发消息或点「重试」：我会先备份日志，再开始新会话。",
    "The session's log is damaged. Send your message again or press Retry, and I will copy the log aside and start a "
    "new session.",
)
