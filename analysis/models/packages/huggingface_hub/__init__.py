"""What model libraries use of the Hub. Whatever would be downloaded is unknown."""

from typing import Any

import _disk
from _trainlint import unknown


class PyTorchModelHubMixin:
    __others__ = (
        "_hub_mixin_config _hub_mixin_info from_pretrained generate_model_card push_to_hub save_pretrained"
    )


def hf_hub_download(*args: Any, local_dir: Any = None, **options: Any) -> Any:
    if local_dir is not None:
        _disk.unsettle()
    return unknown(str)
