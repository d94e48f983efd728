"""Product pictures, drawn from a few rounded boxes so that the package ships no image."""

from __future__ import annotations

import colorsys
import math
import struct
import zlib
from functools import lru_cache

_SIZE = 480
_SCALE = _SIZE // 24
_BODY, _DARK, _LIGHT = 1, 2, 3

# Left, top, width, height and corner radius on a grid of 24, then the colour.
_BOXES: dict[str, list[tuple[float, ...]]] = {
    "Cameras": [(6, 6, 5, 3, 1, _DARK), (3, 7.5, 18, 11, 2, _BODY), (8, 9, 8, 8, 4, _DARK), (10, 11, 4, 4, 2, _LIGHT)],
    "Speakers": [(7, 3, 10, 18, 2, _BODY), (9, 12, 6, 6, 3, _DARK), (10.5, 6, 3, 3, 1.5, _LIGHT)],
    "Tablets": [(5.5, 3, 13, 18, 1.5, _DARK), (6.5, 4, 11, 15, 0.5, _BODY), (8, 6, 8, 3, 0.5, _LIGHT)],
    "Kettles": [(14, 8, 6, 9, 2, _DARK), (15, 9.5, 3.5, 6, 1, 0), (4, 7, 5, 2, 1, _BODY), (9.5, 4.5, 3, 3, 1, _DARK),
                (6, 6, 10, 13, 2, _BODY), (5, 19, 12, 1.5, 0.7, _DARK)],
}  # fmt: skip


@lru_cache(maxsize=64)
def picture(category: str, hue: int) -> bytes:
    """A PNG. `hue` is in twelfths of the colour wheel."""
    rows = [bytearray(_SIZE) for _ in range(_SIZE)]
    for *box, colour in _BOXES.get(category, _BOXES["Tablets"]):
        left, top, width, height, radius = (round(length * _SCALE) for length in box)
        for y in range(height):
            into_corner = max(radius - min(y, height - 1 - y), 0)
            inset = radius - round(math.sqrt(radius**2 - into_corner**2))
            rows[top + y][left + inset : left + width - inset] = bytes([int(colour)]) * (width - 2 * inset)
    shades = (colorsys.hls_to_rgb(hue / 12, lightness, 0.35) for lightness in (0.94, 0.52, 0.2, 0.8))
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", _SIZE, _SIZE, 8, 3, 0, 0, 0),
        b"PLTE": bytes(round(part * 255) for shade in shades for part in shade),
        b"IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )
