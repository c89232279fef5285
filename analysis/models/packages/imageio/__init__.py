from typing import Any

import _disk
from _pictures import files
from _trainlint import surely, unknown


def imread(uri: Any, format: Any = None, **options: Any) -> Any:
    array = files.read_as_stored(uri)
    return array._derive("convert mode", (array,), unknown(), unknown(str)) if options else array


def imwrite(uri: Any, *arguments: Any, **options: Any) -> None:
    if surely(isinstance(uri, str)) or surely(hasattr(uri, "__fspath__")):
        _disk.write(uri, unknown())


imsave = mimsave = mimwrite = imwrite
