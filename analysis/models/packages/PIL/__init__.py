from _trainlint import unknown, version

__version__ = version("pillow") or unknown(str)


class UnidentifiedImageError(OSError):
    pass
