"""Reading a timetable, and finding its next time."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from dsh_lark.core.text import UserError
from dsh_lark.features.schedules import timetable
from dsh_lark.features.schedules.timetable import read_timetable


@pytest.mark.parametrize(
    ("typed", "expression"),
    [
        ("*/15 9-17 * * MON-FRI go on", "*/15 9-17 * * mon-fri"),
        ("＊／５　＊　＊　＊　＊　go on", "*/5 * * * *"),
        ("`0 9 * * 1` go on", "0 9 * * 1"),
        ("Weekdays 09:05 go on", "5 9 * * 1-5"),
        ("每周日18:00go on", "0 18 * * 0"),
        ("@hourly go on", "0 * * * *"),
    ],
)
def test_a_timetable_is_read_as_people_type_it(typed, expression):
    assert read_timetable(typed) == (expression, "go on")


@pytest.mark.parametrize(
    "typed", ["soon", "daily 25:00 x", "daily 9:00 pm x", "0 0 30 2 * x", "0 0 9 * * * x", "1 2 3"]
)
def test_a_bad_timetable_is_refused(typed):
    with pytest.raises(UserError, match="five fields"):
        read_timetable(typed)


def test_a_daily_schedule_runs_once_on_the_night_the_clocks_go_back():
    zone = "Europe/Berlin"
    first = timetable.next_time("30 2 * * *", zone, datetime(2026, 10, 25, tzinfo=ZoneInfo(zone)).timestamp())
    assert timetable.next_time("30 2 * * *", zone, first) - first == 25 * 3600
