"""Locations that lie on the grid of a test project."""

from db import ensure_user
from db.geometry.formats.geojson import read_geojson
from db.locations import edit
from tests.support.world import box, grid_area

(WEST, SOUTH), _, (_EAST, NORTH), *_ = grid_area(1)["coordinates"][0]
TILE = _EAST - WEST


def columns(start, end):
    """A strip of the first row of tiles. Task n lies between n - 1 and n."""
    return box(WEST + start * TILE, SOUTH, WEST + end * TILE, NORTH)


def features(*named):
    members = [{"type": "Feature", "geometry": shape, "properties": {"name": name}} for name, shape in named]
    return {"type": "FeatureCollection", "features": members}


async def admin_of(database):
    return await ensure_user(database, "admin", admin=True)


async def load(database, *shapes, kind="district"):
    area = read_geojson(features(*enumerate(shapes)))
    return [found.id for found in await edit.load_locations(database, await admin_of(database), area, "name", kind)]
