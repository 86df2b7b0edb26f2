"""Keeping an eye on the agent."""

import math
import time
from itertools import chain

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.targets import find_target
from dsh_lark.bridge.turns import AGENT_COMMAND, QUESTION, permission_for
from dsh_lark.cards import kit
from dsh_lark.cards.texts import MORE
from dsh_lark.commands.cards import ShowPerson, confirmation, moment, outcome, post_with_people
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.commands.supervise import texts
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import AccessLevel, Card, Decision, Json
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import UserError, duration, fold, join, verbatim
from dsh_lark.run import broker
from dsh_lark.run.grants import Grant
from dsh_lark.run.texts import IN_BROWSER, VERDICTS

_LISTED = 20
_AUDIT_BYTES = 26_000


async def answer(call: Call) -> Reply:
    return call.services.broker.settle(call.scope, call.person, call.args[0], call.request.form)


async def ask(call: Call) -> Reply:
    await call.start_turn(call.args[0], QUESTION)
    return None


async def plan(call: Call) -> Reply:
    task = call.args[0]
    await call.start_turn(f"/plan {'off' if fold(task) == 'off' else task}".strip(), AGENT_COMMAND)
    return None


async def permission(call: Call) -> Reply:
    if not (permission := call.args[0]):
        return texts.PERMISSIONS[permission_for(await call.chosen(), call.person)]
    await call.choose(full_access_for=None)
    reach = await call.restrict(permission=permission)
    await call.audit("set", f"permission {permission}")
    return join("", [texts.PERMISSIONS[permission], reach])


async def full_access(call: Call) -> Reply:
    if not call.args[0]:
        return confirmation(texts.FULL_TITLE, kit.markdown(texts.FULL_WARNING), line="/permission full confirm")
    await call.choose(full_access_for=call.person.id)
    await call.audit("set", "permission full")
    return outcome(texts.PERMISSIONS["full"])


async def grants(call: Call) -> Reply:
    elements = []
    for grant in _own_grants(call)[:_LISTED]:
        left = grant.expires_at - time.time()
        lasts = texts.FOR_THE_TASK if math.isinf(left) else texts.TIME_LEFT(time=duration(left))
        line = texts.GRANT_LINE(subject=one_line(grant.subject, 80), id=grant.id, lasts=lasts)
        elements += [kit.markdown(line), kit.button(texts.REVOKE, f"/grants revoke {grant.id}")]
    return kit.card(*elements, title=texts.GRANTS_TITLE) if elements else outcome(texts.NO_GRANTS)


async def revoke(call: Call) -> Reply:
    chosen = [grant for grant in _own_grants(call) if fold(call.args[0]) in (grant.id, "all")]
    if not chosen:
        raise UserError(texts.NO_SUCH_GRANT)
    for grant in chosen:
        call.services.broker.grants.revoke(grant)
        await call.audit("revoked", grant.subject)
    return await grants(call)


async def audit(call: Call) -> Reply:
    decisions = await call.services.store.decisions.recent(
        None if call.oversees else call.scope, min(int(call.args[0] or 10), _LISTED)
    )
    if not decisions:
        return texts.NO_DECISIONS

    def draw(person: ShowPerson) -> Card:
        entries = [_audit_entry(item, person) for item in decisions]
        while kit.weight(entries) > _AUDIT_BYTES:
            entries.pop()
        rest = [kit.note(MORE(count=len(decisions) - len(entries)))] * (len(entries) < len(decisions))
        return kit.card(*chain(*entries), *rest, title=texts.AUDIT_TITLE)

    await post_with_people(call, draw)
    return None


def _audit_entry(item: Decision, person: ShowPerson) -> list[Json]:
    verdict, people = VERDICTS[item.verdict], [person(item.asker)]
    if item.decider == broker.BROWSER:
        verdict = IN_BROWSER(verdict=verdict)
    if item.decider in ("", broker.BROWSER):
        people.append(kit.note(texts.ASKED))
    elif item.decider != item.asker:
        people += [kit.note(texts.ASKED_AND_DECIDED_BY), person(item.decider)]
    line = texts.AUDIT_LINE(time=moment(item.at), verdict=verdict, subject=one_line(item.subject, 80))
    return [kit.markdown(line), kit.row(*people)]


async def notify(call: Call) -> Reply:
    await call.services.lark.say(await find_target(call.services, call.args[0]), verbatim(call.args[1]))
    return texts.NOTIFIED


async def notify_list(call: Call) -> Reply:
    lines = [texts.SCOPE_LINE(key=to.scope.key) for to in await call.services.store.jobs.active_addresses(0, 50)]
    return kit.card(kit.markdown(join("  \n", lines)), title=texts.SCOPES_TITLE)


def _own_grants(call: Call) -> list[Grant]:
    return [
        grant
        for grant in call.services.broker.grants.live()
        if grant.scope == call.scope and call.person.controls(grant.person)
    ]


SECTION = Section(
    texts.SECTION,
    (
        Command(broker.COMMAND, AccessLevel.MEMBER, answer, texts.HELP_ANSWER, "<prompt…>", hidden=True),
        Command("ask", AccessLevel.MEMBER, ask, texts.HELP_ASK, "<question…>"),
        Command("plan", AccessLevel.USER, plan, texts.HELP_PLAN, "[task…]", needs=Capability.COMMANDS),
        Command(
            "permission",
            AccessLevel.USER,
            permission,
            texts.HELP_PERMISSION,
            "[read-only|workspace-write]",
            needs=Capability.PERMISSIONS,
        ),
        Command(
            "permission full",
            AccessLevel.ADMIN,
            full_access,
            texts.HELP_FULL,
            "[confirm|yes]",
            needs=Capability.PERMISSIONS,
        ),
        Command("grants", AccessLevel.MEMBER, grants, texts.HELP_GRANTS),
        Command("grants revoke", AccessLevel.MEMBER, revoke, texts.HELP_REVOKE, "<id>"),
        Command("audit", AccessLevel.USER, audit, texts.HELP_AUDIT, "[N]"),
        Command("notify", AccessLevel.ADMIN, notify, texts.HELP_NOTIFY, "<target> <text…>"),
        Command("notify list", AccessLevel.ADMIN, notify_list, texts.HELP_NOTIFY_LIST),
    ),
)
