from . import DictConfig

__all__ = ["DictConfig"]
