from _openmmlab.config import Config, DictAction
from _openmmlab.settings import BASE_KEY, DELETE_KEY, ConfigDict

__all__ = ["BASE_KEY", "DELETE_KEY", "Config", "ConfigDict", "DictAction"]
