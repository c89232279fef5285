enabled = allow_tf32 = True
benchmark = deterministic = False


def is_available() -> bool:
    return True
