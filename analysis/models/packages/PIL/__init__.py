from _trainlint import unknown, version

__version__ = version("PIL") or unknown(str)


class UnidentifiedImageError(OSError):
    pass
