"""Nothing is formatted or shown. Only the opening of a log file can fail."""

from typing import Any

from _trainlint import inert, is_known

NOTSET, DEBUG, INFO, WARNING, ERROR, CRITICAL = 0, 10, 20, 30, 40, 50
WARN, FATAL = WARNING, CRITICAL


def _ignore(*_args: Any, **_kwargs: Any) -> None:
    pass


class Formatter:
    __init__ = _ignore


class Filter:
    __init__ = _ignore


class Handler:
    level = NOTSET
    formatter = stream = inert()
    __init__ = addFilter = close = flush = setFormatter = setLevel = _ignore


class NullHandler(Handler):
    pass


class StreamHandler(Handler):
    pass


class FileHandler(StreamHandler):
    def __init__(
        self, filename: Any, mode: Any = "a", *_args: Any, delay: bool = False, **_kwargs: Any
    ) -> None:
        self.baseFilename = filename
        if not delay:
            open(filename, mode + "b")


class Logger:
    disabled = False
    propagate = True

    def __init__(self, name: Any, level: Any = NOTSET) -> None:
        self.name, self.level = name, level
        self.handlers: list[Any] = []

    addFilter = critical = debug = error = exception = fatal = info = log = warn = warning = _ignore

    def __deepcopy__(self, _memo: Any) -> "Logger":
        return self

    def __escape__(self) -> None:
        pass

    def setLevel(self, level: Any) -> None:
        self.level = level

    def getEffectiveLevel(self) -> Any:
        return self.level or WARNING

    def isEnabledFor(self, _level: Any) -> bool:
        return True

    def getChild(self, suffix: str) -> "Logger":
        return getLogger(f"{self.name}.{suffix}")

    def addHandler(self, handler: Any) -> None:
        self.handlers.append(handler)

    def removeHandler(self, handler: Any) -> None:
        self.handlers = [other for other in self.handlers if other is not handler]

    def hasHandlers(self) -> bool:
        return bool(self.handlers or root.handlers)


class LoggerAdapter(Logger):
    def __init__(self, logger: Logger, extra: Any = None) -> None:
        super().__init__(logger.name)
        self.logger, self.extra = logger, extra


root = Logger("root", WARNING)
_loggers = {None: root, "": root}


def getLogger(name: Any = None) -> Logger:
    if not is_known(name):
        return Logger(name)
    if name not in _loggers:
        _loggers[name] = Logger(name)
    return _loggers[name]


def basicConfig(**options: Any) -> None:
    if root.handlers and not options.get("force"):
        return
    filename = options.get("filename")
    default = FileHandler(filename, options.get("filemode", "a")) if filename else StreamHandler()
    root.handlers = list(options.get("handlers") or [default])


addLevelName = captureWarnings = disable = setLoggerClass = shutdown = _ignore
critical = debug = error = exception = fatal = info = log = warn = warning = _ignore
