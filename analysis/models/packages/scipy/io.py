from typing import Any

import _disk
from _trainlint import surely, unknown


def loadmat(file_name: Any, *arguments: Any, **options: Any) -> Any:
    if surely(isinstance(file_name, str)) and surely(_disk.kind(file_name) is None):
        _disk.require_file(file_name.removesuffix(".mat") + ".mat")
    return unknown()


def savemat(file_name: Any, *arguments: Any, **options: Any) -> None:
    if surely(isinstance(file_name, str)):
        _disk.write(file_name, unknown())
