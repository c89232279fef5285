from typing import Any

import _disk
from _pictures import any_array
from _pictures.files import missing
from _trainlint import inert, is_known, surely, unknown

GetImageFromArray = inert()


def ReadImage(fileName: Any, *arguments: Any, **options: Any) -> Any:
    if (
        is_known(fileName)
        and not isinstance(fileName, (list, tuple))
        and surely(_disk.kind(fileName) is None)
    ):
        text = f'Exception thrown in SimpleITK ImageFileReader_Execute: The file "{fileName}" does not exist.'
        raise missing(RuntimeError(text), fileName)
    return unknown()


def GetArrayFromImage(image: Any) -> Any:
    return any_array()


GetArrayViewFromImage = GetArrayFromImage


def WriteImage(image: Any, fileName: Any, *arguments: Any, **options: Any) -> None:
    _disk.write(fileName, unknown())
