"""The titles in help that several features share."""

from dsh_lark.core.text import Text

CONVERSATION = Text("对话", "Conversation")
SUPERVISION = Text("监督", "Supervision")
REVIEW = Text("审阅与交付", "Review and ship")
SESSIONS = Text("会话", "Sessions")
STATUS = Text("状态与用量", "Status and usage")
