class HydraException(Exception):
    pass


class ConfigCompositionException(HydraException):
    pass


class MissingConfigException(OSError, ConfigCompositionException):
    pass


class InstantiationException(HydraException):
    pass


class OverrideParseException(HydraException):
    pass
