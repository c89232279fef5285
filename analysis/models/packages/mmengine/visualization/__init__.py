"""Nothing is drawn."""

from typing import Any

from _trainlint import inert
from mmengine.utils.manager import ManagerMixin


class Visualizer(ManagerMixin):
    def __init__(self, name: Any = "visualizer", *args: Any, **options: Any) -> None:
        super().__init__(name)

    def __getattr__(self, name: str) -> Any:
        return inert()
