"""Writes a small mask in every supported format, and records what Pillow and OpenCV read from each.

Needs `pip install pillow numpy tifffile opencv-python-headless`. The decoder's tests compare against
`pillow.json`, `opencv.json` and, for the files that Pillow may refuse, `doubtful.json`.
"""

import json
import struct
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
Files = Iterator[tuple[str, bytes]]

HERE = Path(__file__).parent
# Odd sizes leave padding at the end of packed rows, and part-filled tiles and JPEG blocks.
HEIGHT, WIDTH = 19, 37
# Each pass's first column, step between columns, first row and step between rows.
ADAM7 = [(0, 8, 0, 8), (4, 8, 0, 8), (0, 4, 4, 8), (2, 4, 0, 4), (0, 2, 2, 4), (1, 2, 0, 2), (0, 1, 1, 2)]
PALETTE = np.array([[(i * 128) % 251, (i * 57) % 256, 200 - i % 200] for i in range(256)], np.uint8)


def main() -> None:
    formats, doubtful = write("formats", pngs, jpegs, tiffs, bmps), write("doubtful", doubtful_files)
    record("pillow.json", formats, read_with_pillow)
    record("opencv.json", formats, read_with_opencv)
    record("doubtful.json", doubtful, refusals)


def write(folder: str, *makers: Callable[[], Files]) -> dict[str, bytes]:
    files = dict(sorted(file for make in makers for file in make()))
    (HERE / folder).mkdir(exist_ok=True)
    for name, data in files.items():
        (HERE / folder / name).write_bytes(data)
    return files


def record(name: str, files: dict[str, bytes], read: Callable[[bytes], object]) -> None:
    lines = [f'  "{file}": {json.dumps(read(data))}' for file, data in files.items()]
    (HERE / name).write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")


def read_with_pillow(data: bytes) -> dict[str, object]:
    return describe(np.array(Image.open(BytesIO(data))))


def read_with_opencv(data: bytes) -> dict[str, object] | None:
    array = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return None if array is None else describe(array)


def refusals(data: bytes) -> dict[str, object]:
    """The name of Pillow's exception, if any, and whether OpenCV gives nothing."""
    error = None
    try:
        Image.open(BytesIO(data)).load()
    except (OSError, ValueError, Image.DecompressionBombError) as raised:
        error = type(raised).__name__
    array = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return {"pillow": error, "opencv": array is None}


def describe(pixels: Array) -> dict[str, object]:
    array = np.atleast_3d(pixels).astype(np.int64)
    height, width, channels = array.shape
    is_grey = channels < 3 or (array[..., :3] == array[..., :1]).all()
    values, pixels = np.unique(array[..., 0], return_counts=True)
    counts = dict(zip(values.tolist(), pixels.tolist(), strict=True)) if is_grey else None
    return {"size": [width, height], "channels": channels, "counts": counts}


def mask(*values: float, dtype: str = "u1") -> Array:
    """Scattered pixels above, and long runs below."""
    indices = np.random.default_rng(6).integers(len(values), size=(HEIGHT, WIDTH))
    indices[8:] = indices[8:, :1]
    indices[12:, 22:] = 1
    return np.array(values, dtype)[indices]


def mask_of(bits: int) -> Array:
    return mask(0, 1, min(2, 2**bits - 1), 2**bits - 1, 0)


def repeated(array: Array, channels: int) -> Array:
    return np.stack([array] * channels, axis=-1)


def pack(row: Array, bits: int) -> bytes:
    if bits >= 8:
        return row.astype(f">u{bits // 8}").tobytes()
    return np.packbits(np.unpackbits(row[:, None], axis=1)[:, -bits:]).tobytes()


def saved(array: Array, kind: str, colours: int = 0, **options: object) -> bytes:
    image, file = Image.fromarray(array), BytesIO()
    if colours:
        image.putpalette(PALETTE[:colours].tobytes())
    image.save(file, kind, **options)
    return file.getvalue()


def pngs() -> Files:
    for suffix, interlaced in [("", False), ("-interlaced", True)]:
        for bits in (1, 2, 4, 8):
            yield f"grey{bits}{suffix}.png", png(mask_of(bits), bits, 0, interlaced)
            yield f"palette{bits}{suffix}.png", png(mask_of(bits), bits, 3, interlaced)
        yield f"grey16{suffix}.png", png(mask(0, 256, 257, 65535, dtype="u2"), 16, 0, interlaced)
    yield "narrow-interlaced.png", png(mask_of(2)[:3, :3], 2, 3, interlaced=True)
    yield "equal16.png", png(repeated(mask(0, 256, 515, dtype="u2"), 3), 16, 2, interlaced=False)
    yield "palette-transparent.png", saved(mask_of(8), "PNG", 256, transparency=0)
    yield "grey-alpha.png", saved(np.dstack([mask_of(8), mask(9, 255)]), "PNG")
    yield "equal.png", saved(repeated(mask_of(8), 3), "PNG")
    yield "equal-alpha.png", saved(np.dstack([repeated(mask_of(8), 3), mask(9, 255)]), "PNG")
    grey_palette = Image.fromarray(mask_of(8)).convert("P")
    grey_palette.save(file := BytesIO(), "PNG")
    yield "palette-grey.png", file.getvalue()
    yield "colours.png", saved(PALETTE[mask_of(2)], "PNG")


def png(array: Array, bits: int, colour_type: int, interlaced: bool) -> bytes:
    """Pillow writes neither interlaced images nor grey of 2 and 4 bits."""
    passes = [array[y::dy, x::dx] for x, dx, y, dy in ADAM7] if interlaced else [array]
    rows = b"".join(b"\0" + pack(row, bits) for part in passes if part.size for row in part)
    header = struct.pack(">IIBBBBB", array.shape[1], array.shape[0], bits, colour_type, 0, 0, interlaced)
    palette = [b"PLTE" + PALETTE[: 2**bits].tobytes()] if colour_type == 3 else []
    chunks = [b"IHDR" + header, *palette, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(framed, chunks))


def framed(chunk: bytes) -> bytes:
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def jpegs() -> Files:
    sideways = Image.Exif()
    sideways[0x0112] = 6
    yield "grey8-jpeg.jpg", saved(mask(0, 255), "JPEG")
    yield "ids-jpeg.png", saved(mask(0, 1, 2), "JPEG", quality=95)
    yield "progressive-jpeg.jpg", saved(mask(0, 128, 255), "JPEG", progressive=True)
    yield "equal-jpeg.jpg", saved(repeated(mask(0, 255), 3), "JPEG")
    yield "colours-jpeg.jpg", saved(PALETTE[mask_of(2)], "JPEG")
    yield "sideways-jpeg.jpg", saved(mask(0, 1), "JPEG", exif=sideways)


def tiffs() -> Files:
    for compression in ("tiff_lzw", "tiff_adobe_deflate", "packbits"):
        yield f"{compression.removeprefix('tiff_')}.tif", saved(mask_of(8), "TIFF", compression=compression)
    yield "jpeg.tif", saved(mask_of(8), "TIFF", compression="jpeg")
    yield "grey8.tif", saved(mask_of(8), "TIFF")
    yield "grey1.tif", saved(mask_of(1) > 0, "TIFF")
    yield "fax.tif", saved(mask_of(1) > 0, "TIFF", compression="group4")
    yield "palette8.tif", saved(mask_of(8), "TIFF", 256, compression="tiff_lzw")
    yield "equal.tif", saved(repeated(mask_of(8), 3), "TIFF")
    yield "colours.tif", saved(PALETTE[mask_of(2)], "TIFF")
    for dtype, extreme in [("u2", 65535), ("i2", -1), ("u4", 2**32 - 1), ("i4", -70000), ("f4", 2.5)]:
        yield f"{np.dtype(dtype).name}.tif", tiff(mask(0, 1, 257, extreme, dtype=dtype), rowsperstrip=4)
    yield "int8.tif", tiff(mask(0, 1, -1, dtype="i1"))
    yield "big-endian.tif", tiff(mask(0, 1, 257, dtype="u2"), byteorder=">", predictor=True)
    yield "tiles.tif", tiff(mask_of(8), tile=(16, 16))
    yield "tiles1.tif", tiff(mask_of(1) > 0, tile=(16, 16))
    yield "inverted8.tif", tiff(mask_of(8), photometric="miniswhite")
    yield "inverted16.tif", tiff(mask(0, 1, 257, dtype="u2"), photometric="miniswhite")
    planes = np.stack([mask_of(8)] * 3)
    yield "planar.tif", tiff(planes, photometric="rgb", planarconfig="separate", rowsperstrip=4)
    colours = PALETTE.T.astype("u2") * 257
    yield "palette-bigtiff.tif", tiff(mask_of(8), colormap=colours, bigtiff=True)
    yield "palette-big-endian.tif", tiff(mask_of(8), colormap=colours, byteorder=">")


def tiff(array: Array, **options: Any) -> bytes:
    file = BytesIO()
    tifffile.imwrite(file, array, compression="zlib", metadata=None, software=False, **options)
    return file.getvalue()


def bmps() -> Files:
    yield "grey1.bmp", saved(mask_of(1) > 0, "BMP")
    yield "grey8.bmp", saved(mask_of(8), "BMP")
    yield "palette8.bmp", saved(mask_of(8), "BMP", 256)
    yield "short-palette.bmp", saved(mask_of(8), "BMP", 3)
    yield "equal.bmp", saved(repeated(mask_of(8), 3), "BMP")
    yield "colours.bmp", saved(PALETTE[mask_of(2)], "BMP")
    for bits in (1, 4):
        rows = (pack(row, bits) for row in mask_of(bits))
        yield f"palette{bits}.bmp", bmp(b"".join(row + bytes(-len(row) % 4) for row in rows), bits, 0)
    runs = ([byte for value, run in groupby(row) for byte in (len(list(run)), value)] for row in mask_of(8))
    yield "run-length.bmp", bmp(b"".join(bytes([*row, 0, 0]) for row in runs) + b"\0\1", 8, 1)


def bmp(pixels: bytes, bits: int, compression: int) -> bytes:
    """Pillow writes neither small palettes nor runs."""
    palette = np.pad(PALETTE[: 2**bits], [(0, 0), (0, 1)]).tobytes()
    info = struct.pack("<IiiHHIIiiII", 40, WIDTH, HEIGHT, 1, bits, compression, len(pixels), 0, 0, 0, 0)
    offset = 14 + len(info) + len(palette)
    return struct.pack("<2sIII", b"BM", offset + len(pixels), 0, offset) + info + palette + pixels


def doubtful_files() -> Files:
    """Files with all their pixels, on each side of one of Pillow's limits."""
    sound = png(mask_of(8), 8, 0, interlaced=False)
    header_end, data_end = 33, len(sound) - 12
    bad_sum = framed(b"tEXtnote\0text")[:-4] + bytes(4)
    extras = {"bad-checksum": bad_sum}
    for size, length in [("full", 1 << 20), ("overfull", 2 << 20)]:
        packed = zlib.compress(b"x" * length, 9)
        extras[f"{size}-ztxt"] = framed(b"zTXtnote\0\0" + packed)
        extras[f"{size}-itxt"] = framed(b"iTXtnote\0\1\0\0\0" + packed)
    extras["overfull-iccp"] = framed(b"iCCPnote\0\0" + packed)
    for name, chunk in extras.items():
        yield f"{name}-before.png", sound[:header_end] + chunk + sound[header_end:]
        yield f"{name}-after.png", sound[:data_end] + chunk + sound[data_end:]
    for side in (13377, 13378):
        header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
        chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(bytes(side * (1 + (side + 7) // 8)), 9), b"IEND"]
        yield f"side-{side}.png", sound[:8] + b"".join(map(framed, chunks))
    for dtype in ("f2", "f8", "i8", "u8"):
        yield f"{np.dtype(dtype).name}.tif", tiff(mask(0, 1, 2, dtype=dtype))
    for dtype in ("u2", "i2", "u4", "i4", "f4"):
        name = np.dtype(dtype).name
        yield f"{name}-big-endian.tif", tiff(mask(0, 1, 2, dtype=dtype), byteorder=">")
        yield f"{name}-rgb.tif", tiff(repeated(mask(0, 1, 2, dtype=dtype), 3), photometric="rgb")


if __name__ == "__main__":
    main()
