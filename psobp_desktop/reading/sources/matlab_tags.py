"""A check of a .mat file's structure. scipy trusts its tags, and a damaged one ends the whole process."""

import struct
import zlib
from collections.abc import Iterator

from psobp_desktop.reading.limits import MAX_BYTES

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {*range(1, 8), 9, 12, 13, 16, 17, 18}
_TEXT, _SPARSE, _PLAIN_CLASSES = 4, 5, range(4, 16)
_COMPLEX_FLAG = 0x800


def check_tags(data: bytes) -> None:
    """Raises ValueError, or an error of struct or zlib."""
    order = "<" if data[126:_HEADER_BYTES] == b"IM" else ">"
    for kind, body in _elements(memoryview(data)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            unpacked = memoryview(zlib.decompressobj().decompress(body, MAX_BYTES))
            kind, body = next(_elements(unpacked, order))
        _check(kind, body, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while data:
        kind, size = struct.unpack_from(f"{order}II", data)
        if small_size := kind >> 16:
            yield kind & 0xFFFF, data[4 : 4 + small_size]
            size = 0
        elif 8 + size > len(data):
            raise ValueError("an element is cut short")
        else:
            yield kind, data[8 : 8 + size]
        data = data[8 + size + (0 if kind == _COMPRESSED else -size % 8) :]


def _check(kind: int, body: memoryview, order: str) -> None:
    if kind in _PLAIN_TYPES or (kind == _MATRIX and not body):
        return
    if kind != _MATRIX:
        raise ValueError("unknown type")
    parts = list(_elements(body, order))
    flags, _most_nonzeros = struct.unpack(f"{order}II", parts[0][1])
    if (array_class := flags & 0xFF) in _PLAIN_CLASSES:
        # Flags, sizes, name and values; a sparse matrix has two lists of places as well.
        wanted = 4 + 2 * (array_class == _SPARSE) + bool(flags & _COMPLEX_FLAG and array_class != _TEXT)
        if len(parts) != wanted or any(part_kind == _MATRIX for part_kind, _body in parts):
            raise ValueError("the parts do not fit the class")
        if not parts[1][1]:
            raise ValueError("no sizes")
    for part in parts:
        _check(*part, order)
