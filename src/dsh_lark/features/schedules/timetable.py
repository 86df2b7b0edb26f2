"""Reads when a schedule should run, and works out its next time."""

import re
import time

from cronsim import CronSim, CronSimError

from dsh_lark.core.text import UserError, clip, fold
from dsh_lark.extension.arguments import unquote
from dsh_lark.extension.zones import local
from dsh_lark.features.schedules import texts


def next_time(expression: str, zone: str, after: float) -> float:
    try:
        return next(CronSim(expression, local(after, zone))).timestamp()
    except (CronSimError, StopIteration, ValueError):
        raise UserError(texts.BAD_TIMETABLE(text=clip(expression, 60))) from None


_MACROS = {"hourly": "0 * * * *", "daily": "0 0 * * *", "weekly": "0 0 * * 0", "monthly": "0 0 1 * *"}
_DAYS = {
    **dict.fromkeys(("daily", "每天", "每日"), "*"),
    **dict.fromkeys(("weekdays", "工作日"), "1-5"),
    **dict.fromkeys(("weekends", "周末"), "0,6"),
    **{day: day for day in ("mon", "tue", "wed", "thu", "fri", "sat", "sun")},
    **{f"每周{day}": str(number) for number, day in enumerate("日一二三四五六")},
}
_CLOCK = re.compile(r"([^\W\d]+)\s*(\d{1,2})[:：](\d\d)(?![\d:：])(?!\s*[ap]\.?m\b)\s*(.*)", re.DOTALL | re.IGNORECASE)


def read_timetable(typed: str) -> tuple[str, str]:
    """The cron expression that the text starts with, and the rest."""
    words = typed.split(maxsplit=5)
    if (clock := _CLOCK.fullmatch(typed)) and fold(clock[1]) in _DAYS:
        expression, rest = f"{int(clock[3])} {int(clock[2])} * * {_DAYS[fold(clock[1])]}", clock[4]
    elif fold(words[0]) in (f"@{name}" for name in _MACROS):
        expression, rest = _MACROS[fold(words[0])[1:]], typed.removeprefix(words[0])
    else:
        expression, rest = re.sub("[—–−]", "-", fold(unquote(" ".join(words[:5])))), "".join(words[5:])
        if re.match(r"[*?](\s|$)", rest):
            raise UserError(texts.SIX_FIELDS)
    next_time(expression, "", time.time())
    return expression, rest.strip()
