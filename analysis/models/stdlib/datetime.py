"""A moment and a duration are each a number of seconds. Time zones are all UTC."""

import time as _time
from typing import Any

from _trainlint import inert, is_known, unknown

__others__ = "MAXYEAR MINYEAR UTC datetime_CAPI sys time tzinfo"
timezone = inert()


class _Seconds:
    _seconds: Any

    @classmethod
    def _of(cls, seconds: Any) -> Any:
        made = object.__new__(cls)
        made._seconds = seconds
        return made

    def __eq__(self, other: Any) -> Any:
        return type(other) is type(self) and self._seconds == other._seconds

    def __lt__(self, other: Any) -> Any:
        return self._seconds < other._seconds

    def __le__(self, other: Any) -> Any:
        return self._seconds <= other._seconds

    def __merge__(self, _other: Any) -> Any:
        return self._of(unknown(float))


class timedelta(_Seconds):
    def __init__(
        self,
        days: Any = 0,
        seconds: Any = 0,
        microseconds: Any = 0,
        milliseconds: Any = 0,
        minutes: Any = 0,
        hours: Any = 0,
        weeks: Any = 0,
    ) -> None:
        whole = ((weeks * 7 + days) * 24 + hours) * 3600 + minutes * 60
        self._seconds = whole + seconds + milliseconds / 1e3 + microseconds / 1e6

    days = property(lambda self: int(self._seconds // 86400))
    seconds = property(lambda self: int(self._seconds % 86400))
    microseconds = property(lambda self: round(self._seconds % 1 * 1e6))

    def total_seconds(self) -> Any:
        return float(self._seconds)

    def __add__(self, other: Any) -> Any:
        return other._of(self._seconds + other._seconds)

    def __sub__(self, other: Any) -> Any:
        return self._of(self._seconds - other._seconds)

    def __mul__(self, factor: Any) -> Any:
        return self._of(self._seconds * factor)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        return (
            self._seconds / other._seconds
            if isinstance(other, timedelta)
            else self._of(self._seconds / other)
        )

    def __str__(self) -> Any:
        if not is_known(self._seconds):
            return unknown(str)
        days, rest, fraction = self.days, self.seconds, self.microseconds
        text = f"{rest // 3600}:{rest // 60 % 60:02}:{rest % 60:02}" + (f".{fraction:06}" if fraction else "")
        return f"{days} {'day' if abs(days) == 1 else 'days'}, {text}" if days else text


def _part(index: int) -> property:
    return property(lambda self: self.timetuple()[index])


class date(_Seconds):
    year, month, day = _part(0), _part(1), _part(2)

    def __new__(cls, *_parts: Any, **_named: Any) -> Any:
        return cls._of(unknown(float))

    @classmethod
    def today(cls) -> Any:
        return cls._of(_time.time())

    @classmethod
    def fromtimestamp(cls, timestamp: Any, tz: Any = None) -> Any:
        return cls._of(timestamp)

    def timetuple(self) -> Any:
        return _time.localtime(self._seconds)

    def strftime(self, format: Any) -> Any:
        return _time.strftime(format, self.timetuple())

    def isoformat(self) -> Any:
        return self.strftime("%F")

    def __str__(self) -> Any:
        return self.isoformat()

    def __format__(self, format: str) -> Any:
        return self.strftime(format) if format else str(self)

    def __add__(self, other: Any) -> Any:
        return self._of(self._seconds + other._seconds)

    def __sub__(self, other: Any) -> Any:
        return (timedelta if isinstance(other, date) else type(self))._of(self._seconds - other._seconds)


class datetime(date):
    __others__ = """
    combine ctime dst fold fromisocalendar fromisoformat fromordinal isocalendar isoweekday max min replace
    resolution strptime time timetz toordinal tzinfo tzname utcfromtimestamp utcoffset utctimetuple weekday
    """
    hour, minute, second = _part(3), _part(4), _part(5)
    microsecond = 0

    @classmethod
    def now(cls, tz: Any = None) -> Any:
        return cls.today()

    utcnow = now

    def astimezone(self, tz: Any = None) -> "datetime":
        return self

    def timestamp(self) -> Any:
        return self._seconds

    def date(self) -> Any:
        return date._of(self._seconds)

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> Any:
        return self.strftime(f"%F{sep}%T.%f" if timespec == "auto" else f"%F{sep}%T")

    def __str__(self) -> Any:
        return self.isoformat(" ")
