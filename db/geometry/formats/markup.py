"""XML, parsed here so that GDAL never sees an uploaded document's entities or addresses."""

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from db.core.words import say
from db.geometry.area import invalid_area, shown
from db.geometry.cleaning import check_degrees


def parse_xml(content: bytes) -> Element:
    """Without namespaces, which exporters often use and forget to declare."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: builder.start(tag.rpartition(":")[2], attributes)
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    try:
        parser.Parse(content.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise invalid_area(
            say(
                "xml_malformed",
                "The file is not well-formed XML in the encoding that it declares: {detail}.",
                detail=str(error),
            )
        ) from error
    return builder.close()


def _refuse_entity(*_: object) -> NoReturn:
    raise invalid_area(say("xml_declares_entities", "The file declares XML entities, which no area format uses."))


def position_of(point: Element) -> tuple[float, float]:
    """Checked here, because GDAL silently takes what is no number for zero."""
    try:
        longitude, latitude = float(point.get("lon", "")), float(point.get("lat", ""))
    except ValueError:
        cause = say(
            "point_needs_lat_lon", "A point needs numbers for `lat` and `lon`, not {value}.", value=shown(point.attrib)
        )
        raise invalid_area(cause) from None
    check_degrees(longitude, latitude)
    return longitude, latitude
