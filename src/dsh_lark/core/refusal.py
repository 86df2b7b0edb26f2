"""A model service's refusal of the history. Every later request would repeat it, so a retry cannot help."""

from dsh_lark.core.text import Text

HISTORY_REFUSED = Text(
    "模型服务拒绝了这段对话（{detail}），原样重试仍会被拒。"
    "请回退一轮（`/rewind`）后换个说法，或用 `/model` 换一个模型。",
    "The model service refused this conversation ({detail}), and would refuse a retry too. Go back a turn (`/rewind`) "
    "and put it another way, or pick another model with `/model`.",
)
GO_BACK = Text("回退一轮", "Go back a turn")


def refuses_history(reason: Text | None) -> bool:
    """It goes by the words, since the ledger keeps no more of a reason than those."""
    return reason is not None and reason.plain("en").startswith(HISTORY_REFUSED.en.partition("{")[0])
