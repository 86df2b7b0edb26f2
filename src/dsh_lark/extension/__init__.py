"""What a feature is made of, and how a typed line or a tool call reaches it."""

from dsh_lark.bridge.chats import Chats
from dsh_lark.bridge.turn import Turn
from dsh_lark.core.chat import Reply
from dsh_lark.extension.command import ADMIN, MEMBER, USER, Call, Command
from dsh_lark.extension.confirmation import unconfirmed
from dsh_lark.extension.feature import Feature, StatusLine
