"""Mixed precision under its older names."""

from typing import Any

import torch
from _trainlint import exact
from torch.amp import autocast_mode, grad_scaler
from torch.amp.autocast_mode import custom_bwd, custom_fwd


@exact
class autocast(autocast_mode.autocast):
    def __init__(self, enabled: Any = True, dtype: Any = torch.float16, cache_enabled: Any = True) -> None:
        super().__init__("cuda", dtype, enabled)


class GradScaler(grad_scaler.GradScaler):
    def __init__(self, *options: Any, **named: Any) -> None:
        super().__init__("cuda", *options, **named)
