from dsh_lark.core.text import Text

OVERVIEW = Text("状态", "Status")
HELP_STATUS = Text("当前会话的状态", "the state of this conversation")
STATUS = Text(
    "**工作区** {workspace:code}  \n**排队** {queued}", "**Workspace** {workspace:code}  \n**Queue** {queued}"
)
REFRESH = Text("刷新", "Refresh")
