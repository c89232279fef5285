"""Follows Ultralytics as far as its arguments, its data and the layers of its model.

The layers are read from the library's source, which users often extend. Its trainer is not followed.
"""

from typing import Any

from _ultralytics.model import RTDETR, YOLO


def install(package: Any) -> None:
    """Also serves a copy of the library in the project."""
    package.YOLO, package.RTDETR = YOLO, RTDETR
