from typing import Any


def sequence_to_str(seq: Any, separate_last: str = "") -> str:
    quoted = [f"'{item}'" for item in seq]
    if len(quoted) < 2:
        return "".join(quoted)
    comma = "" if separate_last and len(quoted) == 2 else ","
    return f"{', '.join(quoted[:-1])}{comma} {separate_last}{quoted[-1]}"
