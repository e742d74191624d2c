"""A FlatGeobuf file. GDAL gets a copy without the coordinate system, whose definition can name files."""

import struct
from pathlib import Path

from db.core.words import say
from db.geometry.area import invalid_area
from db.geometry.formats.ogr import Layer, read_layer

FLATGEOBUF = b"fgb\x03fgb"

# The header is a FlatBuffers table, to which this byte points. Fields are known by their places in the schema.
_HEADER = 12
_FEATURE_COUNT, _CRS = 8, 10
_AUTHORITY, _CODE, _WKT, _TEXT_CODE = 0, 1, 4, 5


def flatgeobuf_layer(content: bytes) -> Layer:
    damaged = invalid_area(say("flatgeobuf_damaged", "The FlatGeobuf file is damaged or incomplete."))
    copy, system = bytearray(content), None
    try:
        header = _Table(copy, _HEADER)
        stated = header.number(_FEATURE_COUNT, "<Q")
        if pointer := header.place(_CRS):
            system = _system(_Table(copy, pointer))
            header.remove(_CRS)
    except struct.error:
        raise damaged from None
    Path("layer.fgb").write_bytes(copy)
    features = read_layer("layer.fgb", "FlatGeobuf")
    if len(features) < stated:
        raise damaged
    return features, system


class _Table:
    def __init__(self, content: bytearray, pointer: int) -> None:
        self._content = content
        self._start = pointer + self._read("<I", pointer)
        self._slots = self._start - self._read("<i", self._start)

    def place(self, field: int) -> int | None:
        slot = 4 + 2 * field
        offset = self._read("<H", self._slots + slot) if slot < self._read("<H", self._slots) else 0
        return self._start + offset if offset else None

    def number(self, field: int, layout: str) -> int:
        return self._read(layout, place) if (place := self.place(field)) else 0

    def text(self, field: int) -> str:
        if not (pointer := self.place(field)):
            return ""
        start = pointer + self._read("<I", pointer) + 4
        return self._content[start : start + self._read("<I", start - 4)].decode(errors="replace")

    def remove(self, field: int) -> None:
        struct.pack_into("<H", self._content, self._slots + 4 + 2 * field, 0)

    def _read(self, layout: str, place: int) -> int:
        return int(struct.unpack_from(layout, self._content, place)[0])


def _system(crs: _Table) -> str | None:
    code = crs.number(_CODE, "<i") or crs.text(_TEXT_CODE)
    authority = crs.text(_AUTHORITY).upper() or "EPSG"
    return f"{authority}:{code}" if code and authority in ("EPSG", "ESRI", "OGC", "IGNF") else crs.text(_WKT) or None
