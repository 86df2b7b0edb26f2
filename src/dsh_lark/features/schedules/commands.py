"""Prompts on a timetable."""

import time
from dataclasses import dataclass, replace

import anyio

from dsh_lark.bridge.requests import Commands
from dsh_lark.cards import kit
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, UserError, fold
from dsh_lark.extension import USER, Call, Command, Feature, Reply, zones
from dsh_lark.extension.arguments import suggestion, unquote
from dsh_lark.extension.cards import moment
from dsh_lark.features.schedules import texts, timetable
from dsh_lark.features.schedules.scheduler import LOWEST_LEVEL, Scheduler
from dsh_lark.features.schedules.store import Schedule
from dsh_lark.store import Facts

_PER_CHAT, _LONGEST_PROMPT = 20, 10_000


@dataclass(frozen=True, slots=True)
class Schedules:
    facts: Facts
    scheduler: Scheduler
    commands: Commands

    def feature(self) -> Feature:
        commands = [
            Command("cron list", USER, self.list_schedules, texts.HELP_LIST, aliases=("cron",)),
            Command("cron add", LOWEST_LEVEL, self.add, texts.HELP_ADD, "<when+prompt…>"),
            Command("cron pause", USER, self.pause, texts.HELP_PAUSE, "<N>"),
            Command("cron resume", USER, self.resume, texts.HELP_RESUME, "<N>"),
            Command("cron remove", USER, self.remove, texts.HELP_REMOVE, "<N>"),
            Command("cron zone", USER, self.set_zone, texts.HELP_ZONE, "[zone…]"),
        ]
        return Feature(texts.SECTION, commands, tasks=[self.scheduler.serve])

    async def add(self, call: Call) -> Reply:
        to = call.request.to
        expression, prompt = timetable.read_timetable(call.args[0])
        if not 0 < len(prompt := unquote(prompt)) <= _LONGEST_PROMPT:
            raise UserError(texts.NEEDS_PROMPT(limit=f"{_LONGEST_PROMPT:,}"))
        if self.commands.recognises(prompt):
            raise UserError(texts.NOT_A_COMMAND)
        zone, workspace = await self._zone(call), await call.workspace()
        place, anchor = (call.request.message or to).scope, to.reply_to if to.in_thread else ""
        new = Schedule(place.key, anchor, str(workspace), call.person.id, expression, zone, prompt)
        new = replace(new, due_at=timetable.next_time(expression, zone, time.time()))
        async with self.scheduler.editing() as schedules:
            if sum(other.to.scope.chat == to.scope.chat for other in await schedules.all()) >= _PER_CHAT:
                raise UserError(texts.TOO_MANY(limit=_PER_CHAT))
            number = await schedules.add(new)
        return texts.ADDED(number=number, expression=expression, next=_next(new))

    async def list_schedules(self, call: Call) -> Reply:
        elements, items = [], (await self._here(call))[:_PER_CHAT]
        skipped = {item.number: reason for item in items if (reason := self.scheduler.skipped.get(item.number))}
        for item in items:
            prompt, zone = one_line(item.prompt, 50), zones.label(item.zone)
            line = texts.LINE(number=item.number, text=prompt, expression=item.expression, zone=zone)
            due = texts.PAUSED if item.due_at is None else texts.NEXT(time=moment(item.due_at))
            label, verb = (texts.RESUME, "resume") if item.due_at is None else (texts.PAUSE, "pause")
            elements += [kit.markdown(line), kit.note(due), kit.button(label, f"/cron {verb} {item.number}")]
        shown, more = kit.first([texts.WAS_SKIPPED(number=number, reason=why) for number, why in skipped.items()], 3)
        elements += map(kit.markdown, [*shown, *more])
        if not elements:
            return texts.NO_SCHEDULES
        return kit.card(*elements, kit.note(texts.LIST_HINT), title=texts.SECTION)

    async def pause(self, call: Call) -> Reply:
        async with self.scheduler.editing() as schedules:
            await schedules.move(item := await self._own(call), None)
        return texts.WAS_PAUSED(number=item.number) if call.was_typed else await self.list_schedules(call)

    async def resume(self, call: Call) -> Reply:
        async with self.scheduler.editing() as schedules:
            item = await self._own(call)
            item = replace(item, due_at=timetable.next_time(item.expression, item.zone, time.time()))
            await schedules.move(item, item.due_at)
        done = texts.RESUMED(number=item.number, next=_next(item))
        return done if call.was_typed else await self.list_schedules(call)

    async def remove(self, call: Call) -> Reply:
        async with self.scheduler.editing() as schedules:
            await schedules.remove(item := await self._own(call))
            self.scheduler.skipped.pop(item.number, None)
        return texts.REMOVED(number=item.number)

    async def set_zone(self, call: Call) -> Reply:
        if typed := unquote(call.args[0][:100]):
            await zones.choose_zone(call.person.id, self.facts, zone := await _read_zone(typed))
            async with self.scheduler.editing() as schedules:
                for item in await schedules.all():
                    if item.creator == call.person.id:
                        due_at = item.due_at and timetable.next_time(item.expression, zone, time.time())
                        await schedules.move(replace(item, zone=zone), due_at)
        return texts.ZONE(time=_shown(time.time(), await self._zone(call)))

    async def _zone(self, call: Call) -> str:
        return await zones.zone_of(call.person.id, self.facts, call.settings)

    async def _here(self, call: Call) -> list[Schedule]:
        """This chat's, and then the others for someone who oversees them."""
        everywhere = await self.scheduler.schedules.all()
        here = [item for item in everywhere if item.to.scope.chat == call.scope.chat]
        return here + [item for item in everywhere if call.oversees and item not in here]

    async def _own(self, call: Call) -> Schedule:
        if not (item := next((item for item in await self._here(call) if item.number == int(call.args[0])), None)):
            raise UserError(texts.NO_SUCH_SCHEDULE(number=call.args[0]))
        if not call.person.controls(item.creator):
            raise UserError(texts.NOT_YOURS)
        return item


def _next(item: Schedule) -> Text:
    return texts.PAUSED if item.due_at is None else texts.NEXT(time=_shown(item.due_at, item.zone))


def _shown(timestamp: float, zone: str) -> str:
    return f"{zones.local(timestamp, zone):%Y-%m-%d %H:%M} ({zones.label(zone)})"


async def _read_zone(typed: str) -> str:
    known, name = await anyio.to_thread.run_sync(zones.named_zones), fold(typed).replace(" ", "_")
    if not (zone := zones.fixed_zone(typed) or known.get(name)):
        raise UserError(texts.NO_SUCH_ZONE(hint=suggestion(name, known)))
    return zone
