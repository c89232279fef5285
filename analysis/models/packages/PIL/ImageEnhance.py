from typing import Any

import _pictures
from PIL.Image import _image


class _Enhance:
    def __init__(self, image: Any) -> None:
        self.image = image

    def enhance(self, factor: Any) -> Any:
        return _pictures.recoloured(_image(self.image))


Brightness = Color = Contrast = Sharpness = _Enhance
