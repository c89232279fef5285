from typing import Any

from _trainlint import inert, unknown

flags = inert()
enabled = allow_tf32 = True
benchmark = deterministic = False


def is_available() -> bool:
    return True


def version() -> Any:
    return unknown(int, 7000)
