from _trainlint import unknown, version
from _ultralytics.model import RTDETR, YOLO

__version__ = version("ultralytics") or unknown(str)
__all__ = ["RTDETR", "YOLO"]
