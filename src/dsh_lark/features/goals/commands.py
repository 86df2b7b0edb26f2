"""`/goal`, which is dsh's own command."""

from dataclasses import dataclass

from dsh_lark.core.agent import Capability
from dsh_lark.core.text import fold
from dsh_lark.extension import USER, Call, Chats, Command, Feature, Reply
from dsh_lark.extension.texts import STATUS
from dsh_lark.features.goals import texts


@dataclass(frozen=True, slots=True)
class Goals:
    chats: Chats

    def feature(self) -> Feature:
        goal = Command("goal", USER, self.goal, texts.HELP_GOAL, "[objective…]", needs=Capability.COMMANDS)
        return Feature(STATUS, [goal])

    async def goal(self, call: Call) -> Reply:
        """A goal's rounds follow each other with no gap, so a queued `pause` or `clear` would wait for them all."""
        text, running = call.args[0], self.chats.workload(call.scope).running
        if fold(text) in ("pause", "clear"):
            text = fold(text)
            if any(job.kind == "unprompted" or job.message.text.startswith("/goal ") for job in running):
                await self.chats.stop(call.scope, call.person)
                if text == "pause":
                    return texts.GOAL_PAUSED
        await self.chats.start(call.request.job(f"/goal {text}".strip(), "agent-command"))
        return None
