class OmegaConfBaseException(Exception):
    pass


class ConfigAttributeError(OmegaConfBaseException, AttributeError):
    pass


class ConfigKeyError(OmegaConfBaseException, KeyError):
    def __str__(self) -> str:
        return self.args[0]


class ConfigIndexError(OmegaConfBaseException, IndexError):
    pass


class MissingMandatoryValue(OmegaConfBaseException):
    pass


class ReadonlyConfigError(OmegaConfBaseException):
    pass


class InterpolationResolutionError(OmegaConfBaseException, ValueError):
    pass


class InterpolationKeyError(InterpolationResolutionError):
    pass
