"""Which release of a package is installed. Without an environment, both questions are answered with no."""

from _trainlint import version

_found: dict[str, tuple[int, ...] | None] = {}


def _release(package: str) -> tuple[int, ...] | None:
    if package not in _found:
        parts = (version(package) or "").split(".")[:2]
        is_readable = len(parts) == 2 and parts[0].isdigit() and parts[1].isdigit()
        _found[package] = (int(parts[0]), int(parts[1])) if is_readable else None
    return _found[package]


def at_least(package: str, major: int, minor: int) -> bool:
    release = _release(package)
    return release is not None and release >= (major, minor)


def before(package: str, major: int, minor: int) -> bool:
    release = _release(package)
    return release is not None and release < (major, minor)
