"""Geometry for the tests, worked out apart from the code under test."""

import math

import shapely


def corner(x, y, zoom):
    latitude = 2 * math.atan(math.exp(math.pi - 2 * math.pi * y / 2**zoom)) - math.pi / 2
    return x * 360 / 2**zoom - 180, math.degrees(latitude)


def tile_box(x, y, zoom, across=1, down=1):
    """Fractions of a tile are allowed."""
    return shapely.box(*corner(x, y + down, zoom), *corner(x + across, y, zoom))


def assert_partition(pieces, whole, tolerance=1e-9):
    assert all(piece.is_valid and piece.geom_type == "MultiPolygon" for piece in pieces)
    assert all(part.exterior.is_ccw for piece in pieces for part in piece.geoms)
    assert (shapely.union_all(pieces) ^ whole).area <= tolerance * whole.area
    assert abs(sum(piece.area for piece in pieces) - whole.area) <= tolerance * whole.area
