"""Cuts a task's shape into two to four pieces."""

from dataclasses import dataclass, replace

import shapely

from db.geometry.area import bbox_of, polygons_of
from db.geometry.tiles import HAIRLINE, Tile, north_edge, west_edge

__all__ = ["Piece", "Tile", "split_shape"]

# Tiles at this zoom are 4 cm wide, and their numbers still fit an integer column.
DEEPEST_ZOOM = 30


@dataclass(frozen=True)
class Piece:
    geometry: shapely.MultiPolygon
    tile: Tile | None


def split_shape(geometry: shapely.MultiPolygon, tile: Tile | None) -> list[Piece]:
    """In the order north-west, north-east, south-west, south-east."""
    while tile is not None and tile.zoom < DEEPEST_ZOOM:
        pieces = _absorb_hairlines(_child_tiles(geometry, tile))
        if len(pieces) > 1:
            return [piece if _reaches_its_tile(piece) else replace(piece, tile=None) for piece in pieces]
        tile = pieces[0].tile
    west, south, east, north = bbox_of(geometry)
    if west < east:
        longitude, seam = (west + east) / 2, -180.0
    else:
        longitude, seam = (west + east + 720) / 2 % 360 - 180, (west + east) / 2
    quarters = _quarters(geometry, longitude, (south + north) / 2, seam)
    pieces = [Piece(quarter, None) for quarter in quarters if not quarter.is_empty]
    absorbed = _absorb_hairlines(pieces)
    return absorbed if len(absorbed) > 1 else pieces


def _reaches_its_tile(piece: Piece) -> bool:
    """A sliver that joined a task lies outside the task's tile, and can be all there is of a piece."""
    if (tile := piece.tile) is None:
        return False
    (west, east), (north, south) = (
        west_edge([tile.x, tile.x + 1], tile.zoom),
        north_edge([tile.y, tile.y + 1], tile.zoom),
    )
    return (piece.geometry & shapely.box(west, south, east, north)).area > 1e-6 * piece.geometry.area


def _child_tiles(geometry: shapely.MultiPolygon, tile: Tile) -> list[Piece]:
    children = [Tile(2 * tile.x + dx, 2 * tile.y + dy, tile.zoom + 1) for dy in (0, 1) for dx in (0, 1)]
    last = children[-1]
    centre = float(west_edge(last.x, last.zoom)), float(north_edge(last.y, last.zoom))
    quarters = _quarters(geometry, *centre, seam=-180)
    return [Piece(quarter, child) for quarter, child in zip(quarters, children, strict=True) if not quarter.is_empty]


def _quarters(
    geometry: shapely.MultiPolygon, longitude: float, latitude: float, seam: float
) -> list[shapely.MultiPolygon]:
    """Quarters the whole world, so that nothing falls outside. East meets west again at `seam`."""
    low, high = sorted((seam, longitude))
    between, around = [(low, high)], [(-181.0, low), (high, 181.0)]
    if seam == -180:
        between, around = [(-181.0, longitude)], [(longitude, 181.0)]
    halves = (between, around) if seam <= longitude else (around, between)
    return [
        polygons_of(geometry & shapely.MultiPolygon([shapely.box(w, south, e, north) for w, e in spans]))
        for south, north in ((latitude, 91), (-91, latitude))
        for spans in halves
    ]


def _absorb_hairlines(pieces: list[Piece]) -> list[Piece]:
    """Gives what is too thin to be a task to the nearest piece that is not."""
    thin = [piece for piece in pieces if piece.geometry.area <= HAIRLINE * piece.geometry.length / 2]
    kept = [piece for piece in pieces if piece not in thin]
    if not kept:
        return pieces
    for hairline in thin:
        middle = hairline.geometry.centroid
        nearest = min(range(len(kept)), key=lambda index: kept[index].geometry.distance(middle))
        united = polygons_of(kept[nearest].geometry | hairline.geometry)
        kept[nearest] = replace(kept[nearest], geometry=united)
    return kept
