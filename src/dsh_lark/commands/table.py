"""Every slash command, in the order that help shows them."""

from dsh_lark.commands.basic import conversation, jobs
from dsh_lark.commands.supervise import commands as supervise

TABLE = (conversation.SECTION, jobs.SECTION, supervise.SECTION)
