from typing import Any

import _disk
from _trainlint import inert

PIPE, STDOUT, DEVNULL = -1, -2, -3


class SubprocessError(Exception):
    pass


class CalledProcessError(SubprocessError):
    pass


class TimeoutExpired(SubprocessError):
    pass


def run(args: Any, *_options: Any, **_named: Any) -> Any:
    _disk.run_command(args)
    return inert()


Popen = call = check_call = check_output = getoutput = getstatusoutput = run
