from mmengine.config import *  # noqa: F403
