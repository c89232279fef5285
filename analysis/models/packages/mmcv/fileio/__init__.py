from _openmmlab.files import *  # noqa: F403
