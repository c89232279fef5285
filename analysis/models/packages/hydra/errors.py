class HydraException(Exception):
    _rule = "bad-argument"

    def __init__(self, message: str) -> None:
        self.args = (message,)
        self._facts = {"rule": self._rule}


class ConfigCompositionException(HydraException):
    pass


class MissingConfigException(ConfigCompositionException, OSError):
    _rule = "missing-file"


class InstantiationException(HydraException):
    _rule = "missing-attribute"


class OverrideParseException(HydraException):
    pass
