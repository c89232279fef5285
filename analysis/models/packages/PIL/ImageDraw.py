from typing import Any

from _trainlint import inert
from PIL.Image import _image


def Draw(im: Any, mode: Any = None) -> Any:
    _image(im)._change("draw")
    return inert()


ImageDraw = Draw
