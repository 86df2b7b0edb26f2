"""Works out a schedule's next time."""

from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from dsh_lark.bridge.manage import texts
from dsh_lark.core.text import UserError, clip, fold


def next_time(expression: str, zone: str, after: float) -> float:
    try:
        return next(CronSim(expression, local(after, zone))).timestamp()
    except (CronSimError, StopIteration, ValueError):
        raise UserError(texts.BAD_TIMETABLE(text=clip(expression, 60))) from None


def local(timestamp: float, zone: str) -> datetime:
    return datetime.fromtimestamp(timestamp, ZoneInfo(zone) if zone else None)


def zones() -> dict[str, str]:
    """By folded name, and by city. It blocks."""
    names = sorted(name for name in available_timezones() if not name.startswith("Etc/GMT"))  # Their sign is reversed.
    cities = {fold(name.rpartition("/")[2]): name for name in names}
    china = dict.fromkeys(("beijing", "北京", "北京时间", "上海"), "Asia/Shanghai")
    return {**cities, **china, **{fold(name): name for name in names}}
