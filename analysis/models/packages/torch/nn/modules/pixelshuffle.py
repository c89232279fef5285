from typing import Any

import torch.nn.functional as F
from torch.nn.modules.module import Module


class PixelShuffle(Module):
    def __init__(self, upscale_factor: Any) -> None:
        super().__init__()
        self.__dict__.update(upscale_factor=upscale_factor)

    def forward(self, input: Any) -> Any:
        return F.pixel_shuffle(input, self.upscale_factor)


class PixelUnshuffle(Module):
    def __init__(self, downscale_factor: Any) -> None:
        super().__init__()
        self.__dict__.update(downscale_factor=downscale_factor)

    def forward(self, input: Any) -> Any:
        return F.pixel_unshuffle(input, self.downscale_factor)


class ChannelShuffle(Module):
    def __init__(self, groups: Any) -> None:
        super().__init__()
        self.__dict__.update(groups=groups)

    def forward(self, input: Any) -> Any:
        return F.channel_shuffle(input, self.groups)
