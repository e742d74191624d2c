"""Loading, changing and deleting locations. Triggers queue the work on the index."""

import asyncio
import reprlib
import unicodedata

import orjson
from sqlalchemy import delete, text, update

from db.accounts.users import User, require_admin
from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.locks import Lock, hold
from db.core.text import MAX_NAME, checked_line, checked_text
from db.core.words import say
from db.geometry.area import Area, Shape, bbox_of, invalid_area, oversized_area
from db.geometry.spatial import as_geometry
from db.locations.locations import LOCATION_COLUMNS, Location, location_from, no_such_location
from db.locations.tables import locations

MAX_LOADED = 10_000

_INSERT = text("""
    INSERT INTO locations (name, kind, boundary, bbox)
    SELECT name, :kind, ST_GeomFromWKB(shape, 4326), CAST(ARRAY(SELECT json_array_elements_text(box)) AS float8[])
    FROM ROWS FROM (
        unnest(CAST(:names AS text[])), unnest(CAST(:shapes AS bytea[])), json_array_elements(CAST(:boxes AS json))
    ) AS feature (name, shape, box)
    RETURNING id, name, kind, bbox
""")
_TWIN = text("""
    SELECT name FROM locations WHERE lower(kind) = lower(:kind) AND name = ANY (CAST(:names AS text[]))
    GROUP BY name, sha256(ST_AsBinary(boundary)) HAVING count(*) > 1 AND max(id) >= :first LIMIT 1
""")


async def load_locations(db: Database, admin: User, area: Area, name_property: str, kind: str) -> list[Location]:
    """One for each feature that has a polygon, in the file's order, or none at all."""
    require_admin(admin)
    kind = _label(kind, "kind")
    checked_text(name_property, "name_property", MAX_NAME, required=True)
    if area.stacked:
        raise invalid_area(area.stacked)
    if len(area.shapes) > MAX_LOADED:
        raise oversized_area(
            say(
                "too_many_locations",
                "The area has {count:,} features. Load at most {most:,} at a time.",
                count=len(area.shapes),
                most=MAX_LOADED,
            )
        )
    names = [_name_of(shape, number, name_property) for number, shape in enumerate(area.shapes, 1)]
    shapes, boxes = await asyncio.to_thread(_encoded, area)
    async with db.transaction(patient=True) as transaction:
        await hold(transaction, Lock.LOCATION_LOADING)
        rows = await transaction.rows(_INSERT, kind=kind, names=names, shapes=shapes, boxes=boxes)
        if twin := await transaction.value(_TWIN, kind=kind, names=names, first=rows[0].id):
            raise invalid_area(
                say(
                    "location_already_loaded",
                    "The {kind} {name!r} is already loaded with this boundary, or is in the file twice.",
                    kind=kind,
                    name=twin,
                )
            )
    return [location_from(row) for row in rows]


async def replace_boundary(db: Database, admin: User, location: int, area: Area) -> Location:
    """All of the area's polygons together become the boundary."""
    require_admin(admin)
    values = {"boundary": as_geometry(area.outline), "bbox": area.bbox, "revision": locations.c.revision + 1}
    row = await db.row(update(locations).filter_by(id=location).values(values).returning(*LOCATION_COLUMNS))
    if row is None:
        raise no_such_location()
    return location_from(row)


async def delete_location(db: Database, admin: User, location: int) -> None:
    require_admin(admin)
    if not await db.run(delete(locations).filter_by(id=location)):
        raise no_such_location()


def _name_of(shape: Shape, number: int, name_property: str) -> str:
    name = shape.properties.get(name_property)
    if name_property not in shape.properties:
        present = [reprlib.repr(key) for key in list(shape.properties)[:30]]
        if present:
            cause = say(
                "location_property_missing",
                "Feature {number} of those with a polygon has no property {property!r}. It has: {present}.",
                number=number,
                property=name_property,
                present=present,
            )
        else:
            cause = say(
                "location_has_no_properties",
                "Feature {number} of those with a polygon has no property {property!r}. It has: none.",
                number=number,
                property=name_property,
            )
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "name_property")
    # Codes are often saved as numbers, and by some programs as 12.0.
    if type(name) is int or (type(name) is float and name.is_integer()):
        name = str(int(name))
    if not isinstance(name, str):
        raise invalid_area(
            say(
                "location_name_not_text",
                "Feature {number} of those with a polygon: its {property!r} must be text or a whole number.",
                number=number,
                property=name_property,
            )
        )
    try:
        return _label(name, "name")
    except Refusal as refusal:
        cause = say(
            "in_location_feature",
            "Feature {number} of those with a polygon: {cause}",
            number=number,
            cause=refusal.phrase,
        )
        raise Refusal(refusal.code, cause, "area") from None


def _label(value: str, field: str) -> str:
    # An accented letter can be typed in two ways, and a search must find both.
    return unicodedata.normalize("NFC", checked_line(value, field))


def _encoded(area: Area) -> tuple[list[bytes], str]:
    boxes = [bbox_of(shape.geometry) for shape in area.shapes]
    return [shape.geometry.wkb for shape in area.shapes], orjson.dumps(boxes).decode()
