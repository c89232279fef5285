from logging import FileHandler
from typing import Any


class RotatingFileHandler(FileHandler):
    def __init__(self, filename: Any, *_args: Any, delay: bool = False, **_kwargs: Any) -> None:
        super().__init__(filename, delay=delay)


TimedRotatingFileHandler = WatchedFileHandler = RotatingFileHandler
