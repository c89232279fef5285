"""Mixed precision."""

from _releases import before

from .autocast_mode import autocast, custom_bwd, custom_fwd
from .grad_scaler import GradScaler as _GradScaler

if not before("torch", 2, 3):
    GradScaler = _GradScaler

__others__ = "is_autocast_available _enter_autocast _exit_autocast"
