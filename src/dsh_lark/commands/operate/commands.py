"""`/doctor`, and the daemon's side of `/safemode`."""

import signal
from functools import partial

import anyio

from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands.operate import texts
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.core.chat import AccessLevel, Json
from dsh_lark.core.text import Text, UserError, clip, join
from dsh_lark.lifecycle.health import examine
from dsh_lark.lifecycle.plugins import describe_plugins
from dsh_lark.lifecycle.presence import Presence

_MARKS = {"ok": "✅", "warn": "⚠️", "fail": "❌"}
_REPLY_SECONDS = 5


async def doctor(call: Call) -> Reply:
    checks = await examine(call.services.settings.flags)
    found = {status: [_line(check) for check in checks if check["status"] == status] for status in _MARKS}
    passed = kit.panel(texts.PASSED(count=len(found["ok"])), kit.markdown(join("  \n", found["ok"])))
    return kit.card(
        *map(kit.markdown, [*found["fail"], *found["warn"]]),
        *[passed] * bool(found["ok"]),
        title=texts.DOCTOR_TITLE,
        colour="red" if found["fail"] else "orange" if found["warn"] else "green",
    )


def _line(check: Json) -> Text:
    detail = Text("{zh}", "{en}", {locale: clip(text, 700) for locale, text in check["detail"].items()})
    return join(" ", [_MARKS[check["status"]], detail])


async def safe_mode(call: Call) -> Reply:
    services = call.services
    if call.person.id not in services.access.operators:
        raise UserError(texts.ADMINS_ONLY)
    if call.args[0] == "plugins":
        return kit.card(kit.markdown(await anyio.to_thread.run_sync(describe_plugins, services.settings.dsh_dir)))
    if call.args[0]:
        return texts.NOT_IN_SAFE_MODE
    services.spawn("hand_over_failed", partial(_hand_over, call))
    return texts.HANDING_OVER


async def _hand_over(call: Call) -> None:
    """The guardian takes it from here. If there is none, this process becomes one."""
    services, to = call.services, call.request.to
    # Still open in the ledger, the command would be reported as cut short at the next start.
    with anyio.move_on_after(_REPLY_SECONDS):
        while await services.store.jobs.one("id = ? AND state != 'done'", call.request.key):  # noqa: ASYNC110
            await anyio.sleep(0.05)
    place = {"scope": to.scope.key, "reply_to": to.reply_to, "in_thread": to.in_thread}
    await anyio.to_thread.run_sync(partial(Presence(services.settings.state_dir).ask, "safe", to=place))
    signal.raise_signal(signal.SIGTERM)


SECTION = Section(
    texts.SECTION,
    (
        Command("doctor", AccessLevel.ADMIN, doctor, texts.HELP_DOCTOR, direct_only=True),
        Command("safemode", AccessLevel.USER, safe_mode, texts.HELP_SAFE_MODE, "[status|plugins|stop|exit|help]"),
    ),
)
