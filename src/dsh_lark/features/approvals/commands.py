"""Answering prompts, and deciding what the agent may do unasked."""

import math
import time
from dataclasses import dataclass
from itertools import chain

from dsh_lark.cards import kit
from dsh_lark.core.agent import Adapter, Capability
from dsh_lark.core.chat import Card, Decision, Json
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, UserError, duration, fold, join
from dsh_lark.dsh.sandbox import try_sandbox
from dsh_lark.dsh.texts import SANDBOX_UNKNOWN
from dsh_lark.extension import ADMIN, MEMBER, USER, Call, Chats, Command, Feature, Reply, StatusLine, unconfirmed
from dsh_lark.extension.cards import ShowPerson, moment, outcome, post_with_people
from dsh_lark.extension.texts import SUPERVISION
from dsh_lark.features.approvals import texts
from dsh_lark.run import texts as run_texts
from dsh_lark.run.broker import BROWSER, COMMAND, Broker
from dsh_lark.run.grants import Grant
from dsh_lark.store import Decisions

_LISTED = 20
_AUDIT_BYTES = 26_000


@dataclass(frozen=True, slots=True)
class Approvals:
    decisions: Decisions
    adapter: Adapter
    broker: Broker
    chats: Chats

    def feature(self) -> Feature:
        modes, needed = "[read-only|workspace-write]", Capability.PERMISSIONS
        commands = [
            Command(COMMAND, MEMBER, self.answer, texts.HELP_ANSWER, "<prompt…>", hidden=True),
            Command("ask", MEMBER, self.ask, texts.HELP_ASK, "<question…>"),
            Command("plan", USER, self.plan, texts.HELP_PLAN, "[task…]", needs=Capability.COMMANDS),
            Command("permission", USER, self.permission, texts.HELP_PERMISSION, modes, needs=needed),
            Command("permission full", ADMIN, self.full_access, texts.HELP_FULL, "[confirm|yes]", needs=needed),
            Command("grants", MEMBER, self.grants, texts.HELP_GRANTS),
            Command("grants revoke", MEMBER, self.revoke, texts.HELP_REVOKE, "<id>"),
            Command("audit", USER, self.audit, texts.HELP_AUDIT, "[N]"),
        ]
        permission = StatusLine(50, texts.PERMISSION, self.permission_line)
        return Feature(SUPERVISION, commands, status=[permission, StatusLine(60, texts.SANDBOX, self.sandbox_line)])

    async def answer(self, call: Call) -> Reply:
        return self.broker.settle(call.scope, call.person, call.args[0], call.request.form)

    async def ask(self, call: Call) -> None:
        await self.chats.start(call.request.job(call.args[0], "question"))

    async def plan(self, call: Call) -> None:
        task = "off" if fold(call.args[0]) == "off" else call.args[0]
        await self.chats.start(call.request.job(f"/plan {task}".strip(), "agent-command"))

    async def permission(self, call: Call) -> Reply:
        if not (permission := call.args[0]):
            return texts.PERMISSIONS[(await call.scope_settings()).permission_for(call.person)]
        await call.choose(full_access_for=None)
        reach = await call.restrict(permission=permission)
        await call.audit("set", f"permission {permission}")
        return join("", [texts.PERMISSIONS[permission], reach])

    async def full_access(self, call: Call) -> Reply:
        warning = kit.markdown(texts.FULL_WARNING)
        if card := unconfirmed(call.args[0], None, texts.FULL_TITLE, warning, line="/permission full"):
            return card
        await call.choose(full_access_for=call.person.id)
        await call.audit("set", "permission full")
        return outcome(texts.PERMISSIONS["full"])

    async def grants(self, call: Call) -> Reply:
        elements = []
        for grant in self._own_grants(call)[:_LISTED]:
            left = grant.expires_at - time.time()
            lasts = texts.FOR_THE_TASK if math.isinf(left) else texts.TIME_LEFT(time=duration(left))
            line = texts.GRANT_LINE(subject=one_line(grant.subject, 80), id=grant.id, lasts=lasts)
            elements += [kit.markdown(line), kit.button(texts.REVOKE, f"/grants revoke {grant.id}")]
        return kit.card(*elements, title=texts.GRANTS_TITLE) if elements else outcome(texts.NO_GRANTS)

    async def revoke(self, call: Call) -> Reply:
        chosen = [grant for grant in self._own_grants(call) if fold(call.args[0]) in (grant.id, "all")]
        if not chosen:
            raise UserError(texts.NO_SUCH_GRANT)
        for grant in chosen:
            self.broker.grants.revoke(grant)
            await call.audit("revoked", grant.subject)
        return await self.grants(call)

    async def audit(self, call: Call) -> Reply:
        count = min(int(call.args[0] or 10), _LISTED)
        if not (decisions := await self.decisions.recent(None if call.oversees else call.scope, count)):
            return texts.NO_DECISIONS

        def draw(person: ShowPerson) -> Card:
            entries = [_audit_entry(item, person) for item in decisions]
            while kit.weight(entries) > _AUDIT_BYTES:
                entries.pop()
            _, rest = kit.first(decisions, len(entries))
            return kit.card(*chain(*entries), *map(kit.note, rest), title=texts.AUDIT_TITLE)

        await post_with_people(call, draw)
        return None

    def _own_grants(self, call: Call) -> list[Grant]:
        here = (grant for grant in self.broker.grants.live() if grant.scope == call.scope)
        return [grant for grant in here if call.person.controls(grant.person)]

    async def permission_line(self, call: Call) -> str:
        return (await call.scope_settings()).permission_for(call.person)

    async def sandbox_line(self, call: Call) -> Text:
        if await self.permission_line(call) == "full":
            return texts.SANDBOX_LIFTED
        return SANDBOX_UNKNOWN if await self.adapter.sandbox() == "unknown" else try_sandbox().text


def _audit_entry(item: Decision, person: ShowPerson) -> list[Json]:
    verdict, people = run_texts.VERDICTS[item.verdict], [person(item.asker)]
    if item.decider == BROWSER:
        verdict = run_texts.IN_BROWSER(verdict=verdict)
    if item.decider in ("", BROWSER):
        people.append(kit.note(texts.ASKED))
    elif item.decider != item.asker:
        people += [kit.note(texts.ASKED_AND_DECIDED_BY), person(item.decider)]
    line = texts.AUDIT_LINE(time=moment(item.at), verdict=verdict, subject=one_line(item.subject, 80))
    return [kit.markdown(line), kit.row(*people)]
