from . import ListConfig

__all__ = ["ListConfig"]
