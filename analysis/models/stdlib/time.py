"""The calendar stands still, so that names made from it are known. Durations follow the work done."""

from collections import namedtuple
from typing import Any

from _trainlint import is_known, steps, unknown

__others__ = """
altzone clock clock_getres clock_gettime clock_gettime_ns clock_settime clock_settime_ns thread_time_ns
pthread_getcpuclockid CLOCK_BOOTTIME CLOCK_MONOTONIC_RAW CLOCK_PROCESS_CPUTIME_ID CLOCK_THREAD_CPUTIME_ID
CLOCK_TAI daylight get_clock_info mktime monotonic_ns perf_counter_ns process_time_ns
strptime thread_time timezone tzname tzset CLOCK_MONOTONIC CLOCK_REALTIME
"""
_START = 1_940_000_000
_DAY = 86_400
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_SHORTHANDS = {"F": "%Y-%m-%d", "T": "%H:%M:%S", "X": "%H:%M:%S", "D": "%m/%d/%y", "x": "%m/%d/%y"}
struct_time = namedtuple(
    "struct_time", "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst"
)


def time() -> float:
    return _START + steps() * 1e-6


monotonic = perf_counter = process_time = time


def time_ns() -> int:
    return _START * 10**9 + steps() * 1000


def sleep(_seconds: Any) -> None:
    pass


def _month_lengths(year: int) -> list[int]:
    is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return [31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]


def _days_before(year: int) -> int:
    """The days from 1970 to the start of the year. 477 leap days come before 1970."""
    past = year - 1
    return 365 * (year - 1970) + past // 4 - past // 100 + past // 400 - 477


def localtime(seconds: Any = None) -> Any:
    if not is_known(seconds):
        return unknown()
    if seconds is None or _START <= seconds < _START + 600:
        seconds = _START
    days, rest = divmod(int(seconds), _DAY)
    year = 1970 + days // 365
    while _days_before(year) > days:
        year -= 1
    day = day_of_year = days - _days_before(year)
    month = 1
    for length in _month_lengths(year):
        if day < length:
            break
        day, month = day - length, month + 1
    clock = (rest // 3600, rest // 60 % 60, rest % 60)
    return tuple.__new__(struct_time, (year, month, day + 1, *clock, (days + 3) % 7, day_of_year + 1, 0))


gmtime = localtime


def strftime(format: Any, moment: Any = None) -> Any:
    if not is_known(format) or not is_known(moment):
        return unknown(str)
    year, month, day, hour, minute, second, weekday, day_of_year, _ = moment or localtime()
    month_name, day_name = _MONTHS.split()[month - 1], _WEEKDAYS.split()[weekday]
    numbers = {
        "y": year % 100,
        "m": month,
        "d": day,
        "H": hour,
        "I": hour % 12 or 12,
        "M": minute,
        "S": second,
    }
    texts = {"Y": str(year), "B": month_name, "b": month_name[:3], "h": month_name[:3], "A": day_name}
    texts.update(a=day_name[:3], j=f"{day_of_year:03}", p="AM" if hour < 12 else "PM", f="000000", Z="UTC")
    text, *fields = format.replace("%%", "\0").split("%")
    for field in fields:
        letter = field[:1]
        if letter in numbers:
            text += f"{numbers[letter]:02}"
        elif letter in _SHORTHANDS:
            text += strftime(_SHORTHANDS[letter], moment)
        else:
            text += texts.get(letter, unknown(str))
        text += field[1:]
    return text.replace("\0", "%")


def asctime(moment: Any = None) -> Any:
    return strftime("%a %b %d %H:%M:%S %Y", moment)


def ctime(seconds: Any = None) -> Any:
    return asctime(localtime(seconds))
