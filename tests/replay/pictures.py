#!/usr/bin/python3
"""Writes one small picture in every form that grrun reads, and the tensors that it should become."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

ORIENTATION_TAG = 0x112
GREY, COLOUR, PALETTE, COLOUR_AND_ALPHA = 0, 2, 3, 6
# Adam7's passes: the first column and row, and their steps.
PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
          (0, 1, 1, 2)]


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(name: str, samples: Any, colour: int, more: bytes = b"", interlaced: bool = False,
        size: tuple[int, int] | None = None) -> None:
    parts = [samples[y::down, x::across] for x, y, across, down in PASSES] if interlaced else [samples]
    rows = b"".join(b"\0" + row.tobytes() for part in parts for row in part if row.size)
    header = struct.pack(">IIBBBBB", *(size or samples.shape[1::-1]), 8 * samples.itemsize, colour,
                         0, 0, interlaced)
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + more
                           + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def jpeg(name: str, samples: Any, mode: str = "RGB", orientation: int = 1, **options: Any) -> None:
    """Also writes the upright bytes that Pillow decodes from it."""
    from PIL import Image, ImageOps  # Here, since those who import png() don't need it.

    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    Image.fromarray(samples).convert(mode).save(f"{name}.jpg", exif=exif, **options)
    Path(f"{name}.bytes").write_bytes(ImageOps.exif_transpose(Image.open(f"{name}.jpg")).convert("RGB").tobytes())


def repeat_first_scan(progressive: bytes, count: int) -> bytes:
    """Of a grey image. With no bits held back, the scan is legal any number of times."""
    start = progressive.index(b"\xff\xda")
    scan = bytearray(progressive[start:progressive.index(b"\xff\xc4", start)])
    scan[9] = 0
    return progressive[:start] + bytes(scan) * count + b"\xff\xd9"


def main() -> None:
    rgb = np.random.default_rng(1).integers(0, 256, (4, 6, 3), np.uint8)
    rgb[0, 0, 0] = ord("\n")
    deep, grey = (rgb.astype(int) * 257).astype(">u2"), rgb[:, :, 1]
    png("rgb.png", rgb, COLOUR)
    png("rgb-deep.png", deep, COLOUR)
    png("rgb-gamma.png", rgb, COLOUR, chunk(b"gAMA", struct.pack(">I", 100000)))
    png("rgb-interlaced.png", rgb, COLOUR, interlaced=True)
    png("rgb-alpha.png", np.dstack([rgb, grey]), COLOUR_AND_ALPHA)
    png("rgb-palette.png", np.arange(24, dtype=np.uint8).reshape(4, 6), PALETTE,
        chunk(b"PLTE", rgb.tobytes()) + chunk(b"tRNS", b"\0"))
    png("grey.png", grey, GREY)
    png("huge.png", grey, GREY, size=(900000, 900000))
    png("ramp.png", np.tile(np.arange(0, 240, 20, dtype=np.uint8), (8, 1)), GREY)
    Path("rgb.ppm").write_bytes(b"P6\n# a comment\n6 4\n255\n" + rgb.tobytes())
    Path("rgb-crlf.ppm").write_bytes(b"P6\r\n6 4\r\n255\r\n" + rgb.tobytes())
    Path("rgb-deep.ppm").write_bytes(b"P6 6 4 65535 " + deep.tobytes())
    Path("rgb-text.ppm").write_text("P3\r\n6 4 255\r\n" + " ".join(map(str, rgb.flat)))
    Path("grey.pgm").write_bytes(b"P5 6 4 255\n" + grey.tobytes())
    for orientation in range(1, 9):
        jpeg(f"photo-{orientation}", rgb if orientation < 5 else rgb.transpose(1, 0, 2), orientation=orientation)
    jpeg("photo-progressive", rgb, progressive=True)
    jpeg("photo-grey", rgb, "L")
    jpeg("scans", rgb, "L", progressive=True)
    Path("scans.jpg").write_bytes(repeat_first_scan(Path("scans.jpg").read_bytes(), 501))
    jpeg("cmyk", rgb, "CMYK")
    jpeg("large", np.full((80, 120, 3), (200, 100, 50), np.uint8), quality=100)

    rgb.tofile("hwc-bytes.bin")
    for name, values in {
        "chw": rgb.transpose(2, 0, 1) / 255,
        "hwc": rgb / 255,
        "scaled": ((rgb[:, :, ::-1] * 0.5 - [1, 2, 3]) / 4).transpose(2, 0, 1),
        "grey": grey / 255,
        "grey-as-colour": np.stack([grey] * 3) / 255,
        "luma": rgb @ [0.299, 0.587, 0.114] / 255,
        # Halving weighs four columns as 1, 3, 3 and 1, less any that is outside.
        "ramp": np.tile([100 / 7, 50, 90, 130, 170, 220 - 100 / 7], (4, 1)) / 255,
    }.items():
        np.asarray(values, np.float32).tofile(f"{name}.bin")


if __name__ == "__main__":
    main()
