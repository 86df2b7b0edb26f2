"""Keeping an eye on the agent."""

import math
import time
from itertools import chain

from dsh_lark.bridge.requests import Reply
from dsh_lark.bridge.targets import find_target
from dsh_lark.bridge.turns import AGENT_COMMAND, QUESTION, preset_for
from dsh_lark.cards import kit
from dsh_lark.cards.messages import MORE
from dsh_lark.commands.cards import ShowPerson, confirmation, moment, outcome, post_with_people
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.commands.supervise import messages
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import Card, Decision, Json, Role
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import UserError, duration, fold, join, verbatim
from dsh_lark.run import broker
from dsh_lark.run.grants import Grant
from dsh_lark.run.messages import IN_BROWSER, VERDICTS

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
    if not (preset := call.args[0]):
        return messages.PERMISSIONS[preset_for(await call.chosen(), call.person)]
    await call.choose(full_access_for=None)
    reach = await call.restrict(preset=preset)
    await call.audit("set", f"permission {preset}")
    return join("", [messages.PERMISSIONS[preset], reach])


async def full_access(call: Call) -> Reply:
    if not call.args[0]:
        return confirmation(messages.FULL_TITLE, kit.markdown(messages.FULL_WARNING), line="/permission full confirm")
    await call.choose(full_access_for=call.person.id)
    await call.audit("set", "permission full")
    return outcome(messages.PERMISSIONS["full"])


async def grants(call: Call) -> Reply:
    elements = []
    for grant in _own_grants(call)[:_LISTED]:
        left = grant.expires_at - time.time()
        lasts = messages.FOR_THE_TASK if math.isinf(left) else messages.TIME_LEFT(time=duration(left))
        line = messages.GRANT_LINE(subject=one_line(grant.subject, 80), id=grant.id, lasts=lasts)
        elements += [kit.markdown(line), kit.button(messages.REVOKE, f"/grants revoke {grant.id}")]
    return kit.card(*elements, title=messages.GRANTS_TITLE) if elements else outcome(messages.NO_GRANTS)


async def revoke(call: Call) -> Reply:
    chosen = [grant for grant in _own_grants(call) if fold(call.args[0]) in (grant.id, "all")]
    if not chosen:
        raise UserError(messages.NO_SUCH_GRANT)
    for grant in chosen:
        call.services.broker.grants.revoke(grant)
        await call.audit("revoked", grant.subject)
    return await grants(call)


async def audit(call: Call) -> Reply:
    decisions = await call.services.store.decisions.recent(
        None if call.oversees else call.scope, min(int(call.args[0] or 10), _LISTED)
    )
    if not decisions:
        return messages.NO_DECISIONS

    def draw(person: ShowPerson) -> Card:
        entries = [_audit_entry(item, person) for item in decisions]
        while kit.weight(entries) > _AUDIT_BYTES:
            entries.pop()
        rest = [kit.note(MORE(count=len(decisions) - len(entries)))] * (len(entries) < len(decisions))
        return kit.card(*chain(*entries), *rest, title=messages.AUDIT_TITLE)

    await post_with_people(call, draw)
    return None


def _audit_entry(item: Decision, person: ShowPerson) -> list[Json]:
    verdict, people = VERDICTS[item.verdict], [person(item.asker)]
    if item.decider == broker.BROWSER:
        verdict = IN_BROWSER(verdict=verdict)
    if item.decider in ("", broker.BROWSER):
        people.append(kit.note(messages.ASKED))
    elif item.decider != item.asker:
        people += [kit.note(messages.ASKED_AND_DECIDED_BY), person(item.decider)]
    line = messages.AUDIT_LINE(time=moment(item.at), verdict=verdict, subject=one_line(item.subject, 80))
    return [kit.markdown(line), kit.row(*people)]


async def notify(call: Call) -> Reply:
    await call.services.lark.say(await find_target(call.services, call.args[0]), verbatim(call.args[1]))
    return messages.NOTIFIED


async def notify_list(call: Call) -> Reply:
    lines = [messages.SCOPE_LINE(key=to.scope.key) for to in await call.services.store.jobs.active_addresses(0, 50)]
    return kit.card(kit.markdown(join("  \n", lines)), title=messages.SCOPES_TITLE)


def _own_grants(call: Call) -> list[Grant]:
    return [
        grant
        for grant in call.services.broker.grants.live()
        if grant.scope == call.scope and call.person.controls(grant.person)
    ]


SECTION = Section(
    messages.SECTION,
    (
        Command(broker.COMMAND, Role.MEMBER, answer, messages.HELP_ANSWER, "<prompt…>", hidden=True),
        Command("ask", Role.MEMBER, ask, messages.HELP_ASK, "<question…>"),
        Command("plan", Role.USER, plan, messages.HELP_PLAN, "[task…]", needs=Capability.COMMANDS),
        Command(
            "permission",
            Role.USER,
            permission,
            messages.HELP_PERMISSION,
            "[read-only|workspace-write]",
            needs=Capability.PRESETS,
        ),
        Command(
            "permission full", Role.ADMIN, full_access, messages.HELP_FULL, "[confirm|yes]", needs=Capability.PRESETS
        ),
        Command("grants", Role.MEMBER, grants, messages.HELP_GRANTS),
        Command("grants revoke", Role.MEMBER, revoke, messages.HELP_REVOKE, "<id>"),
        Command("audit", Role.USER, audit, messages.HELP_AUDIT, "[N]"),
        Command("notify", Role.ADMIN, notify, messages.HELP_NOTIFY, "<target> <text…>"),
        Command("notify list", Role.ADMIN, notify_list, messages.HELP_NOTIFY_LIST),
    ),
)
