"""A person's time zone, for what a card cannot leave to the reader's own device: timetables, days and files."""

import re
import time
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dsh_lark.config.settings import Settings
from dsh_lark.core.text import fold
from dsh_lark.store import Facts

_NUMERALS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_CHINA = ("beijing", "china", "北京", "北京时间", "上海", "中国", "中国时间", "中国标准时间")
_OFFSET = re.compile(r"(?:utc|gmt)?([+-])(\d{1,2})(?::?([0-5]\d)|\.(0|5|75))?", re.ASCII)


async def zone_of(person_id: str, facts: Facts, settings: Settings) -> str:
    """The one they chose. Else the machine's, which is empty, unless that is UTC and says nothing of a Feishu user."""
    in_china = settings.tenant == "feishu" and time.localtime().tm_zone == "UTC"
    return await facts.get(f"zone:{person_id}") or ("Asia/Shanghai" if in_china else "")


async def choose_zone(person_id: str, facts: Facts, zone: str) -> None:
    await facts.set(f"zone:{person_id}", zone)


def rules(zone: str) -> tzinfo | None:
    """None stands for the machine's zone."""
    if (offset := _offset(fold(zone))) is not None:
        return timezone(offset)
    return ZoneInfo(zone) if zone else None


def local(timestamp: float, zone: str) -> datetime:
    return datetime.fromtimestamp(timestamp, rules(zone))


def label(zone: str) -> str:
    return zone or str(timezone(datetime.now().astimezone().utcoffset() or timedelta()))


def fixed_zone(typed: str) -> str:
    """The name of an offset such as `GMT+8`, `+08:00` or `东八区`. Empty for anything else."""
    typed = re.sub("[—–−]", "-", re.sub(r"[\s()]", "", fold(typed)))
    if band := re.fullmatch("([东西])(.{1,2}?)时?区", typed):
        hours = _NUMERALS.index(band[2]) + 1 if band[2] in _NUMERALS else band[2]
        typed = f"{'+' if band[1] == '东' else '-'}{hours}"
    return "" if (offset := _offset(typed)) is None else str(timezone(offset))


def named_zones() -> dict[str, str]:
    """By folded name, and by city. It blocks."""
    names = sorted(name for name in available_timezones() if not name.startswith("Etc/GMT"))  # Their sign is reversed.
    cities = {fold(name.rpartition("/")[2]): name for name in names}
    return {**cities, **dict.fromkeys(_CHINA, "Asia/Shanghai"), **{fold(name): name for name in names}}


def _offset(folded: str) -> timedelta | None:
    if not (found := _OFFSET.fullmatch(folded)):
        return None
    size = timedelta(hours=float(f"{found[2]}.{found[4] or 0}"), minutes=int(found[3] or 0))
    offset = size if found[1] == "+" else -size
    return offset if timedelta(hours=-12) <= offset <= timedelta(hours=14) else None
