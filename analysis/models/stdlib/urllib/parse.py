import re
from collections import namedtuple
from typing import Any

from _trainlint import is_known, unknown

SplitResult = namedtuple("SplitResult", "scheme netloc path query fragment")
ParseResult = namedtuple("ParseResult", "scheme netloc path params query fragment")
_URL = r"(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?"


def urlsplit(url: Any) -> Any:
    found: Any = re.match(_URL, url)
    return SplitResult(*found.groups("")) if is_known(found) else unknown()


def unquote(string: Any) -> Any:
    return string if is_known(string) and "%" not in string else unknown(str)


def urlparse(url: Any) -> Any:
    parts = urlsplit(url)
    return ParseResult._make([*parts[:3], "", *parts[3:]]) if is_known(parts) else parts
