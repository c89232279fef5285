from importlib.metadata import *  # noqa: F403
