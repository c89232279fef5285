from enum import Enum
from typing import Any


class StrEnum(Enum):
    @classmethod
    def from_str(cls, member: str) -> Any:
        if member not in cls.__members__:
            raise ValueError(f"Unknown value '{member}' for {cls.__name__}.")
        return cls[member]


def sequence_to_str(seq: Any, separate_last: str = "") -> str:
    quoted = [f"'{item}'" for item in seq]
    if len(quoted) < 2:
        return "".join(quoted)
    comma = "" if separate_last and len(quoted) == 2 else ","
    return f"{', '.join(quoted[:-1])}{comma} {separate_last}{quoted[-1]}"
