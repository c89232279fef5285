from typing import Any

import _disk
from _pictures.files import missing, read_unseen
from _trainlint import inert, surely, unknown

Nifti1Image = inert()


class _Volume:
    def __init__(self, path: Any) -> None:
        self.dataobj = read_unseen(path)

    def get_fdata(self, caching: str = "fill", dtype: Any = "float64") -> Any:
        return self.dataobj.astype(dtype)


def load(filename: Any, **options: Any) -> Any:
    if surely(_disk.kind(filename) is None):
        raise missing(FileNotFoundError(f"No such file or no access: '{filename}'"), filename)
    return _Volume(filename)


def save(img: Any, filename: Any) -> None:
    _disk.write(filename, unknown())
