from logging import Logger
from typing import Any

from mmengine.utils.manager import ManagerMixin


class MMLogger(Logger, ManagerMixin):
    def __init__(self, name: Any, *args: Any, **options: Any) -> None:
        Logger.__init__(self, name)
        ManagerMixin.__init__(self, name)


def print_log(msg: Any, logger: Any = None, level: Any = None) -> None:
    """Logs are not followed."""
