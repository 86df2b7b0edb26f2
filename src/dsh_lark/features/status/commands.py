"""`/status`: a line from each feature, and those about the session, the queue and the connection."""

import time
from dataclasses import dataclass

from dsh_lark.cards import kit
from dsh_lark.core.text import Text, duration, join
from dsh_lark.extension import MEMBER, Call, Chats, Command, Feature, Reply, StatusLine
from dsh_lark.extension.cards import moment
from dsh_lark.extension.catalogue import Catalogue
from dsh_lark.extension.texts import STATUS
from dsh_lark.extension.work import work_section
from dsh_lark.features.status import texts
from dsh_lark.lark.connection import Connection
from dsh_lark.store import Sessions


@dataclass(frozen=True, slots=True)
class Status:
    sessions: Sessions
    connection: Connection
    chats: Chats
    catalogue: Catalogue

    def feature(self) -> Feature:
        commands = [
            Command("status", MEMBER, self.status, texts.HELP_STATUS, aliases=("状态",)),
            Command("status stop", MEMBER, self.stop_work, texts.HELP_STATUS, "<id>", hidden=True),
        ]
        lines = [
            StatusLine(70, texts.SESSION, self.session_line),
            StatusLine(90, texts.QUEUE, self.queue_line),
            StatusLine(100, texts.CONNECTION, self.connection_line),
        ]
        return Feature(STATUS, commands, status=lines)

    async def status(self, call: Call) -> Reply:
        lines = sorted((line for one in self.catalogue.features for line in one.status), key=lambda line: line.position)
        facts = [texts.LINE(label=line.label, value=await line.read(call)) for line in lines]
        as_of = kit.note(texts.AS_OF(time=moment(time.time(), clock_only=True)))
        refresh = kit.button(texts.REFRESH, "/status")
        works = await work_section(call, self.chats, self.chats.workload(call.scope).background, "/status stop")
        return kit.card(kit.markdown(join("  \n", facts)), *works, refresh, as_of, title=texts.STATUS_TITLE)

    async def stop_work(self, call: Call) -> Reply:
        await self.chats.stop_work(call.args[0], call.person)
        return await self.status(call)

    async def session_line(self, call: Call) -> Text:
        spec = await self.sessions.current(call.scope, await call.workspace())
        return texts.SESSION_ID(id=spec.id) if spec and not spec.fork else texts.NO_SESSION

    async def queue_line(self, call: Call) -> Text:
        workload = self.chats.workload(call.scope)
        running, queued = workload.running, len(workload.waiting)
        if running:
            return texts.RUNNING(number=running[0].number, queued=queued)
        elsewhere = sum(job.to.scope.chat_id == call.scope.chat_id for job in self.chats.workload().running)
        if elsewhere:
            return texts.RUNNING_ELSEWHERE(count=elsewhere, queued=queued)
        return (texts.ONLY_BACKGROUND if workload.background else texts.IDLE)(queued=queued)

    async def connection_line(self, _call: Call) -> Text:
        link = texts.CONNECTED if self.connection.is_open else texts.RECONNECTING
        return link(age=duration(max(0, time.time() - self.connection.last_frame_at)))
