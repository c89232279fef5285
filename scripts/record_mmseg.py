"""Records how mmsegmentation's parts behave in a training step, by running them on the CPU.

Usage: python scripts/record_mmseg.py

It needs an environment with mmsegmentation 1.2.2, and takes a few minutes. Signatures cannot tell any of
this, so it is kept apart from what `generate_facts.py` reads.
"""

import inspect
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mmseg
import torch
from mmengine.config import Config
from mmengine.structures import PixelData
from mmseg.models import losses
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import register_all_modules

OUTPUT = Path(__file__).resolve().parents[1] / "analysis/src/frameworks/openmmlab/facts/mmseg-trials.json"
CONFIGS = Path(mmseg.__file__).parent / ".mim/configs"

CLASSES = 3
BATCH_NORM = {"type": "BN"}
GROUP_NORM = {"type": "GN", "num_groups": 1}
SINGLE_VALUE = "Expected more than 1 value per channel"

Arguments = dict[str, Any]


def main() -> None:
    register_all_modules()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    parts = dict(official_parts())
    sections = {
        "single_image": {name: found for name, part in parts.items() if (found := single_image(*part))},
        "heads": {name: head(name) for name, (role, _) in parts.items() if role == "head"},
        "losses": {name: loss(name) for name in losses.__all__ if name != "Accuracy" and name in MODELS},
    }
    OUTPUT.write_text(json.dumps(sections, indent=1, sort_keys=True) + "\n", encoding="utf-8", newline="\n")


def official_parts() -> Iterator[tuple[str, tuple[str, Arguments]]]:
    """Each backbone and head, with its arguments in an official config."""
    firsts = (min(folder.glob("*.py"), default=None) for folder in sorted(CONFIGS.iterdir()))
    for path in (*filter(None, firsts), *sorted(CONFIGS.glob("_base_/models/*.py"))):
        model = Config.fromfile(path).to_dict().get("model", {})
        for key, role in (("backbone", "backbone"), ("auxiliary_head", "head"), ("decode_head", "head")):
            parts = model.get(key) or []
            for part in parts if isinstance(parts, list) else [parts]:
                if part["type"] in MODELS.module_dict:
                    yield part["type"], (role, part)


def error_of(step: Callable[[], object]) -> str | None:
    try:
        step()
    except Exception as error:  # noqa: BLE001 - which exception a trial raises is what is being recorded
        return f"{type(error).__name__}: {error}"
    return None


def single_image(role: str, official: Arguments) -> dict[str, bool] | None:
    """What the part's failure at a batch size of 1 depends on. `None` if it has no such failure."""
    accepted = inspect.signature(MODELS.get(official["type"])).parameters

    def fails(**changes: object) -> bool:
        arguments = {key: value for key, value in (official | changes).items() if value is not ...}
        error = error_of(partial(forward, role, arguments))
        if error and SINGLE_VALUE not in error:
            print(f"not tried: {official['type']} with {changes}: {error[:100]}")
        return SINGLE_VALUE in (error or "")

    if not fails(norm_cfg=BATCH_NORM):
        return None
    return {
        "by_default": fails(norm_cfg=...),
        "with_any_norm": fails(norm_cfg=GROUP_NORM),
        "needs_scale_one": "pool_scales" in accepted and not fails(norm_cfg=BATCH_NORM, pool_scales=(2,)),
    }


def forward(role: str, arguments: Arguments) -> None:
    part = MODELS.build(arguments)
    part.train()
    if not any(isinstance(layer, torch.nn.modules.batchnorm._BatchNorm) for layer in part.modules()):
        return
    with torch.no_grad():
        part(torch.rand(1, 3, 128, 128) if role == "backbone" else features(arguments, batch=1))


def features(arguments: Arguments, batch: int) -> list[torch.Tensor]:
    """What a backbone would give the head."""
    widths = arguments["in_channels"]
    if isinstance(widths, int):
        return [torch.rand(batch, widths, 8, 8)] * 5
    levels = dict(zip(arguments["in_index"], widths, strict=False))
    return [torch.rand(batch, levels.get(level, 1), 32 >> level, 32 >> level) for level in range(5)]


def train_step(arguments: Arguments) -> None:
    arguments = {"channels": 32, "num_classes": CLASSES} | arguments
    labels = (torch.arange(24 * 40) % CLASSES).reshape(1, 24, 40)
    samples = [SegDataSample(gt_sem_seg=PixelData(data=labels))] * 2
    results = MODELS.build(arguments).loss(features(arguments, batch=2), samples, None)
    torch.stack([value.mean() for name, value in results.items() if "loss" in name]).sum().backward()


def head(name: str) -> dict[str, object]:
    """The features that the head trains on with only the common arguments, and who calls its loss."""
    inputs: dict[str, Arguments] = {
        "one": {"in_channels": 32},
        "many": {"in_channels": [32] * 4, "in_index": [0, 1, 2, 3]},
    }
    working = [
        kind for kind, given in inputs.items() if not error_of(partial(train_step, {"type": name} | given))
    ]
    methods = ("loss", "loss_by_feat")
    return {
        "features": working[0] if working else None,
        "usual_loss": all(getattr(MODELS.get(name), it) is getattr(BaseDecodeHead, it) for it in methods),
    }


def loss(name: str) -> dict[str, object]:
    """Whether a usual head can call the loss, and whether it trains with a weight too many."""
    needed = {"LovaszLoss": {"reduction": "none"}}.get(name, {})

    def error(**arguments: object) -> str | None:
        loss_decode = {"type": name} | needed | arguments
        return error_of(
            partial(train_step, {"type": "FCNHead", "in_channels": 32, "loss_decode": loss_decode})
        )

    return {
        "fits_usual_head": "unexpected keyword argument" not in (error() or ""),
        "takes_spare_weights": not error(class_weight=[1.0] * (CLASSES + 1)),
    }


if __name__ == "__main__":
    main()
