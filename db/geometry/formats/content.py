"""Tells a file's format by its content, and reads all its layers. Only the child process imports this."""

from db.core.errors import Refusal
from db.core.words import say
from db.geometry.area import Area, invalid_area, shown
from db.geometry.cleaning import clean_area
from db.geometry.formats.archive import Archive
from db.geometry.formats.crs import projection_of
from db.geometry.formats.geojson import Reader
from db.geometry.formats.geopackage import geopackage_layers
from db.geometry.formats.kml import kml_layer
from db.geometry.formats.shapefile import SHAPEFILE, shapefile_layer

# White space, and the bytes of byte-order marks and of UTF-16's padding.
LEADING = b" \t\r\n\x00\xef\xbb\xbf\xfe\xff"


def read_content(name: str | None, content: object) -> Area:
    """A file's name and bytes, or no name and GeoJSON."""
    reader = Reader(projection_of)
    if name is None or not isinstance(content, bytes):
        reader.read(content)
    elif content.startswith(b"PK"):
        _read_archive(reader, Archive(content))
    else:
        _read_file(reader, name, content)
    return clean_area(reader.features)


def _read_archive(reader: Reader, archive: Archive) -> None:
    names = archive.names(".shp", ".kml", ".gpkg", ".geojson") or archive.names(".json")
    if not names:
        raise invalid_area(say("zip_holds_no_area", "The zip holds no .shp, .kml, .gpkg or .geojson file."))
    for name in names:
        try:
            if name.lower().endswith(".shp"):
                reader.read_layer(*shapefile_layer(archive, name))
            else:
                _read_file(reader, name, archive.read(name), packed=True)
        except Refusal as error:
            cause = say("in_file", "In {name}: {cause}", name=shown(name), cause=error.phrase)
            raise Refusal(error.code, cause, error.field) from None


def _read_file(reader: Reader, name: str, content: bytes, packed: bool = False) -> None:
    start = content.lstrip(LEADING)[:1]
    if content.startswith(b"SQLite format 3\x00"):
        for layer in geopackage_layers(content):
            reader.read_layer(*layer)
    elif content.startswith(SHAPEFILE):
        raise invalid_area(
            say(
                "shapefile_not_zipped",
                "A shapefile is several files. Put the .shp, .shx, .dbf, .prj and .cpg in one zip.",
            )
        )
    elif start in (b"{", b"["):
        reader.read(content)
    elif start == b"<":
        reader.read_layer(*kml_layer(content, packed))
    elif start:
        raise invalid_area(
            say(
                "file_format_unknown",
                "The file {name} is not GeoJSON, KML, KMZ, a zipped shapefile or a GeoPackage.",
                name=shown(name),
            )
        )
    else:
        raise invalid_area(say("file_empty", "The file {name} is empty.", name=shown(name)))
