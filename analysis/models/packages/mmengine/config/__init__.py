from _openmmlab.config import Config, DictAction
from _openmmlab.loading import read_base
from _openmmlab.settings import ConfigDict

__all__ = ["Config", "ConfigDict", "DictAction", "read_base"]
