from typing import Any

import _disk
from _trainlint import inert


def urlopen(*_args: Any, **_kwargs: Any) -> Any:
    _disk.unsettle()
    return inert()


urlretrieve = urlopen
