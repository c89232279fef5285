from typing import Any

from _pictures.files import read_tiff, read_unseen
from _trainlint import surely, unknown
from imageio import imsave, imwrite

__all__ = ["imread", "imsave", "imwrite"]


def imread(files: Any, **options: Any) -> Any:
    is_path = surely(hasattr(files, "__fspath__")) or (
        surely(isinstance(files, str)) and not surely("*" in files)
    )
    return read_tiff(files) if is_path and not options else read_unseen(files if is_path else unknown(str))
