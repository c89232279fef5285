"""Writes a small file in each format that `preflight` reads, and records what the real library reads from it.

Needs `pip install pillow numpy tifffile torch safetensors`. It also records `tests/masks/formats`.
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

HERE = Path(__file__).parent
FILES = HERE / "files"

Records = Iterator[tuple[Path, str, Any]]


def main() -> None:
    FILES.mkdir(exist_ok=True)
    records = [record for make in (images, bands, arrays, texts, checkpoints) for record in make()]
    lines = [json.dumps([path.relative_to(HERE.parent).as_posix(), *rest]) + "\n" for path, *rest in records]
    (HERE / "recorded.jsonl").write_text("".join(lines), newline="\n")


def counts(array: Any) -> list[Any]:
    return sorted(Counter(np.asarray(array).ravel().tolist()).items())


def images() -> Records:
    Image.new("CMYK", (5, 3)).save(FILES / "cmyk.jpg")
    for mode in ("RGB", "RGBA"):
        Image.new(mode, (5, 3)).save(FILES / f"{mode.lower()}-lossy.webp")
        Image.new(mode, (5, 3)).save(FILES / f"{mode.lower()}-lossless.webp", lossless=True)
    masks = sorted((HERE.parent / "masks/formats").iterdir())
    for path in [FILES / "cmyk.jpg", *sorted(FILES.glob("*.webp")), *masks]:
        image = Image.open(path)
        sideways = image.format == "JPEG" and image.getexif().get(0x112, 1) > 4
        header = {"width": image.width, "height": image.height, "mode": image.mode.replace("16B", "16")}
        yield path, "image", {**header, "format": image.format, "sideways": sideways, "truncated": False}
        if path in masks and image.mode in ("1", "P", "LA", "RGB", "RGBA") and image.format != "JPEG":
            yield path, "grey", {"values": counts(image.convert("L"))}


def bands() -> Records:
    layouts: dict[str, dict[str, Any]] = {
        "uint16": {"planarconfig": "contig"},
        "float32": {"planarconfig": "separate"},
        "int16": {},
    }
    for dtype, layout in layouts.items():
        path = FILES / f"bands-{dtype}.tif"
        tifffile.imwrite(path, np.zeros((5, 2, 6), dtype), photometric="minisblack", **layout)
        with tifffile.TiffFile(path) as file:
            page = file.pages.first
            facts = {"width": page.imagewidth, "height": page.imagelength, "samples": page.samplesperpixel}
            facts |= {"planar": page.planarconfig == 2, "more_pages": len(file.pages) > 1}
            yield path, "tiff", {**facts, "dtype": str(page.dtype), "description": page.description}


def arrays() -> Records:
    labels = np.array([[0, 1, 1], [255, 0, 0]])
    samples = {dtype: labels.astype(dtype) for dtype in ("uint8", "int64", "float32", "bool")}
    samples |= {
        "big-endian": labels.astype(">i2"),
        "scalar": np.array(0.5),
        "many": np.arange(300, dtype="int16"),
    }
    for name, array in samples.items():
        path = FILES / f"{name}.npy"
        np.save(path, array)
        yield path, "npy", {"shape": array.shape, "dtype": array.dtype.name}
        yield path, "npy-values", values(array)
    path = FILES / "pair.npz"
    np.savez_compressed(path, image=np.zeros((2, 3), "float16"), label=labels)
    headers = {name: {"shape": it.shape, "dtype": it.dtype.name} for name, it in np.load(path).items()}
    yield path, "npy", {"arrays": headers}
    yield path, "npy-values:label", values(labels)


def values(array: Any) -> dict[str, Any]:
    array = array.astype(int) if array.dtype == bool else array
    few = {"values": counts(array)} if len(counts(array)) <= 256 else {}
    return {**few, "low": array.min().item(), "high": array.max().item(), "items": array.ravel().tolist()}


def texts() -> Records:
    path = FILES / "labels.csv"
    path.write_bytes('file,label\r\n"a, ""b"".png",猫\r\nshort\r\n'.encode())
    with path.open(encoding="utf-8", newline="") as file:
        yield path, "csv", list(csv.reader(file))
    path = FILES / "boxes.xml"
    path.write_bytes(
        b'<?xml version="1.0"?>\r\n<a n="1 &lt; 2">\r\n <b>x &amp; &#65;<!-- c --><![CDATA[<]]></b> <c/></a>'
    )
    yield path, "xml", element(ElementTree.parse(path).getroot())


def element(node: ElementTree.Element) -> list[Any]:
    return [node.tag, node.attrib, node.text, node.tail, [element(child) for child in node]]


def checkpoints() -> Records:
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Conv2d(1, 2, 1), torch.nn.BatchNorm2d(2))
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.ones(1, 1, 2, 2)).sum().backward()
    optimizer.step()
    state = {
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "epoch": 70_000,
        "seed": -(2**40),
    }
    state |= {
        "half": torch.nn.Parameter(torch.ones(3).half()),
        "args": argparse.Namespace(rate=0.1),
        "whole": model,
    }
    torch.save(state, FILES / "resume.pth")
    torch.save(state, FILES / "protocol-4.pth", pickle_protocol=4)
    torch.save(state, FILES / "legacy.pth", _use_new_zipfile_serialization=False)
    for name in ("resume.pth", "protocol-4.pth", "legacy.pth"):
        yield FILES / name, "checkpoint", structure(torch.load(FILES / name, weights_only=False))
    path = FILES / "model.safetensors"
    save_file(model.state_dict(), path, {"format": "pt"})
    yield path, "checkpoint", structure(load_file(path))

    doubling: list[Any] = []
    for _ in range(40):
        doubling = [doubling, doubling]
    torch.save(doubling, FILES / "doubling.pth")


def structure(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return {"$tensor": list(value.shape), "dtype": str(value.dtype).removeprefix("torch.")}
    if isinstance(value, dict):
        entries = {key: structure(item) for key, item in value.items()}
        return entries if all(isinstance(key, str) for key in value) else {"$items": list(entries.items())}
    if isinstance(value, (list, tuple)):
        return [structure(item) for item in value]
    if value is None or isinstance(value, (int, float, str)):
        return value
    return {"$unknown": f"{type(value).__module__}.{type(value).__name__}"}


if __name__ == "__main__":
    main()
