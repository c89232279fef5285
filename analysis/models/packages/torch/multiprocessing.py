"""Starting processes, of which the first is followed."""

from multiprocessing import *  # noqa: F403
from typing import Any

from _trainlint import inert


def spawn(
    fn: Any,
    args: Any = (),
    nprocs: Any = 1,
    join: Any = True,
    daemon: Any = False,
    start_method: Any = "spawn",
) -> Any:
    fn(0, *args)
    return None if join else inert()


start_processes = spawn


def set_sharing_strategy(new_strategy: Any) -> None:
    pass


def get_sharing_strategy() -> str:
    return "file_descriptor"
