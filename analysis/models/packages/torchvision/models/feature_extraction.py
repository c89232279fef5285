"""`torch.fx` cuts a model's graph short, which is not followed."""

from typing import Any

from _trainlint import escape, lose


def create_feature_extractor(model: Any, *args: Any, **options: Any) -> Any:
    escape(model)
    return lose("the model that `create_feature_extractor` makes is not known")
