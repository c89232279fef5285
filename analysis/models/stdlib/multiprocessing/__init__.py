"""Processes run in place, one after another."""

from os import cpu_count
from threading import Thread
from typing import Any

from _trainlint import import_module, inert

from .pool import Pool

Lock = freeze_support = get_start_method = set_start_method = current_process = inert()


class Process(Thread):
    pid = exitcode = 0

    def start(self) -> None:
        self.run()

    def is_alive(self) -> bool:
        return False


def get_context(method: Any = None) -> Any:
    return import_module("multiprocessing")
