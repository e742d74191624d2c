"""A shapefile out of its zip."""

import struct
from pathlib import Path

from db.core.words import say
from db.geometry.area import invalid_area
from db.geometry.formats.archive import Archive
from db.geometry.formats.ogr import Layer, read_layer

SHAPEFILE = b"\x00\x00\x27\x0a"


def shapefile_layer(archive: Archive, name: str) -> Layer:
    parts = {suffix: archive.beside(name, suffix) for suffix in (".shp", ".shx", ".dbf", ".cpg")}
    for suffix, content in parts.items():
        # GDAL would silently leave out the features that are cut off.
        if content and len(content) < _stated_size(suffix, content):
            raise invalid_area(
                say(
                    "shapefile_cut_short",
                    "The {suffix} file is damaged: it is shorter than its header says.",
                    suffix=suffix,
                )
            )
        path = Path("layer").with_suffix(suffix)
        path.unlink(missing_ok=True)
        if content:
            path.write_bytes(content)
    # GDAL never sees the .prj, since a coordinate system's definition can name files.
    definition = archive.beside(name, ".prj").decode("utf-8-sig", "replace").strip()
    return read_layer("layer.shp", "ESRI Shapefile", SHAPE_RESTORE_SHX=not parts[".shx"]), definition or None


def _stated_size(suffix: str, content: bytes) -> int:
    if suffix == ".dbf":
        records, header, record = struct.unpack_from("<IHH", content.ljust(12), 4)
        return int(header + records * record)
    return 0 if suffix == ".cpg" else 2 * int.from_bytes(content[24:28], "big")
