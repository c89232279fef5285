from typing import Any

import _disk
from _pictures.files import missing
from _trainlint import surely, unknown


class RasterioIOError(OSError):
    pass


def open(fp: Any, mode: Any = "r", *arguments: Any, **options: Any) -> Any:
    # GDAL also opens addresses, members of archives and parts of files.
    is_plain = surely(hasattr(fp, "__fspath__")) or (
        surely(isinstance(fp, str)) and surely(":" not in fp[2:])
    )
    if not is_plain or str(fp).startswith("/vsi"):
        return unknown()
    if mode not in ("r", "r+"):
        _disk.write(fp, unknown())
    elif surely(_disk.kind(fp) is None):
        raise missing(RasterioIOError(f"{fp}: No such file or directory"), fp)
    return unknown()
