from typing import Any

from _trainlint import inert, unknown

PrettyPrinter = pp = pprint = inert()


def pformat(*_args: Any, **_kwargs: Any) -> Any:
    return unknown(str)
