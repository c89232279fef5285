"""The native operators are taken to be installed."""

_HAS_OPS = True


def _has_ops() -> bool:
    return True


def _assert_has_ops() -> None:
    return None
