"""What a conversation has cost, and how full its context is."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from dsh_lark.cards import kit
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import Json
from dsh_lark.core.text import Text, UserError, join
from dsh_lark.extension import USER, Call, Chats, Command, Feature, Reply, StatusLine, zones
from dsh_lark.extension.texts import NONE, STATUS
from dsh_lark.features.usage import texts
from dsh_lark.features.usage.meter import Meter
from dsh_lark.lark.client import Lark
from dsh_lark.store import Sessions

_DAYS, _MOST_DAYS = 14, 30
"""The ledger drops an archived turn's row after 30 days."""


@dataclass(frozen=True, slots=True)
class Usage:
    sessions: Sessions
    lark: Lark
    meter: Meter
    chats: Chats

    def feature(self) -> Feature:
        commands = [
            Command("usage", USER, self.usage, texts.HELP_USAGE, "[N]", aliases=("用量",)),
            Command("compact", USER, self.compact, texts.HELP_COMPACT, needs=Capability.COMMANDS),
        ]
        context = StatusLine(80, texts.CONTEXT_LABEL, self.context_line)
        return Feature(STATUS, commands, steps=[self.meter.step], status=[context], tasks=[self.meter.serve])

    async def usage(self, call: Call) -> Reply:
        if not 0 < (count := int(call.args[0] or _DAYS)) <= _MOST_DAYS:
            raise UserError(texts.DAYS_RANGE(most=_MOST_DAYS))
        zone = zones.rules(await zones.zone_of(call.person.id, self.meter.facts, call.settings))
        today = datetime.now(zone).date()
        days = [today - timedelta(days=ago) for ago in reversed(range(count))]
        scopes, heading = ("", texts.TOKENS_EVERYWHERE) if call.oversees else (call.scope.chat.key, texts.TOKENS_HERE)
        spent = await self.meter.usage.by_day(datetime.combine(days[0], time(), zone).timestamp(), scopes, zone)
        used, produced = sum(day[0] for day in spent.values()), sum(day[1] for day in spent.values())
        tokens = heading(days=count, input=f"{used:,}", output=f"{produced:,}")
        calls, quota = await self.meter.tally(), call.settings.monthly_quota
        lines = [(texts.CALLS_OF if quota else texts.CALLS)(calls=f"{calls:,}", quota=f"{quota:,}")]
        if (factor := self.lark.quota_slowdown) > 1:
            lines.append(texts.SLOWED_DOWN(factor=factor))
        chart = _chart({f"{day:%m-%d}": sum(spent.get(day, ())) for day in days})
        return kit.card(kit.markdown(tokens), chart, kit.markdown(join("  \n", lines)), title=texts.USAGE_TITLE)

    async def compact(self, call: Call) -> None:
        await self.chats.start(call.request.job("/compact", "agent-command"))

    async def context_line(self, call: Call) -> Text:
        spec = await self.sessions.current(call.scope, await call.workspace())
        used, size = await self.meter.usage.context(spec.id if spec and not spec.fork else "")
        return _context(self.chats.workload(call.scope).context_tokens or used, size)


def _context(used: int, size: int) -> Text:
    if used and size:
        return texts.CONTEXT_OF(used=f"{used:,}", size=f"{size:,}", share=f"{used / size:.0%}")
    return texts.CONTEXT(used=f"{used:,}") if used else NONE


def _chart(tokens: dict[str, int]) -> Json:
    values = [{"day": day, "tokens": count} for day, count in tokens.items()]
    spec = {"type": "bar", "data": {"values": values}, "xField": "day", "yField": "tokens"}
    return {"tag": "chart", "aspect_ratio": "16:9", "chart_spec": spec}
