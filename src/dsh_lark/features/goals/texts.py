from dsh_lark.core.text import Text

HELP_GOAL = Text(
    "设定目标，让智能体持续推进；也可以用 `edit`、`pause`、`resume`、`clear`",
    "set a goal that the agent keeps working on; also `edit`, `pause`, `resume`, `clear`",
)
GOAL_PAUSED = Text(
    "已停止当前一轮，目标随之暂停。发送 /goal resume 继续。",
    "The running turn is stopped, which pauses the goal. Send /goal resume to go on.",
)
