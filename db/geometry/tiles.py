"""Web Mercator tiles, numbered from the north-west, and how many of them an outline meets."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

MAX_LATITUDE = 85.0511287798066

# Degrees; 7 mm. Rounding to OpenStreetMap's seven decimals moves a tile's edge by less than this,
# and nothing narrower can be mapped.
HAIRLINE = 6e-8


@dataclass(frozen=True)
class Tile:
    x: int
    y: int
    zoom: int


def west_edge(x: ArrayLike, zoom: int) -> NDArray[Any]:
    return np.asarray(np.asarray(x) / 2.0**zoom * 360 - 180)


def north_edge(y: ArrayLike, zoom: int) -> NDArray[Any]:
    return np.asarray(np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * np.asarray(y) / 2.0**zoom)))))


def most_tiles(outline: shapely.MultiPolygon, zoom: int) -> int:
    """An upper bound that costs next to nothing: the tiles in each part's bounding box."""
    bounds = shapely.bounds(shapely.get_parts(outline))
    columns = np.floor((bounds[:, ::2] + 180) / 360 * 2**zoom)
    rows = np.floor(np.arcsinh(np.tan(np.radians(bounds[:, 1::2]))) / (2 * np.pi) * 2**zoom)
    return int(((np.diff(columns) + 1) * (np.diff(rows) + 1)).sum())


def tile_counts(outline: shapely.MultiPolygon, sample: int | None = None) -> Iterator[int]:
    """The number of tiles at zoom 0, 1, 2 and so on.

    Only tiles on the boundary are divided. With `sample`, no more than that many are, so the
    counts are estimates that take the same time at any zoom.
    """
    parts = shapely.get_parts(outline)
    rings = shapely.get_rings(parts)
    edges = shapely.multilinestrings(rings)
    shapely.prepare(parts)
    shapely.prepare(edges)
    tree, ring_starts = shapely.STRtree(parts), shapely.STRtree(shapely.get_point(rings, 0))
    random = np.random.default_rng(0)
    tiles: NDArray[Any] = np.zeros((1, 2), dtype=np.int64)
    inner, weight = 0.0, 1.0
    for zoom in itertools.count():
        x, y = tiles.T
        west, east = west_edge(x, zoom) + HAIRLINE, west_edge(x + 1, zoom) - HAIRLINE
        south, north = north_edge(y + 1, zoom) + HAIRLINE, north_edge(y, zoom) - HAIRLINE
        frames = shapely.get_exterior_ring(shapely.box(west, south, east, north))
        # A ring either meets a tile's frame or starts inside it. Asked so, thousands of parts that run
        # through the same tiles are not each compared with each tile.
        on_boundary = shapely.intersects(edges, frames)
        on_boundary[ring_starts.query(frames)[0]] = True
        corners = np.asarray(shapely.points(west[~on_boundary], south[~on_boundary]))
        corner, part = tree.query(corners)
        within = corner[shapely.intersects(parts[part], corners[corner])]
        boundary = tiles[on_boundary]
        inner = 4 * inner + weight * len(within)
        yield round(inner + weight * len(boundary))
        if sample is not None and len(boundary) > sample:
            weight *= len(boundary) / sample
            boundary = random.choice(boundary, sample, replace=False)
        tiles = (2 * boundary[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)]).reshape(-1, 2)
