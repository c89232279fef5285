from typing import Any

import torch


def parameters_to_vector(parameters: Any) -> Any:
    return torch.cat([parameter.reshape(-1) for parameter in parameters])
