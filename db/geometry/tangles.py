"""Refuses outlines so tangled that repairing and uniting them would take minutes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from db.core.words import say
from db.geometry.area import oversized_area

MAX_CROSSINGS = 50_000
# Pairs whose bounding boxes meet. An overlay has to compare each such pair.
MAX_CLOSE_EDGES = 30_000_000
MAX_CLOSE_RINGS = 3_000_000
# A validity check compares each hole with each vertex of its outer ring.
MAX_HOLE_TESTS = 1_000_000_000

# Up to this many edges or rings are counted exactly, and more by a seeded sample.
SAMPLE = 30_000
BATCH = 64
PAIRS_AT_ONCE = 100_000


def check_tangles(polygons: NDArray[Any]) -> None:
    outer_vertices = shapely.get_num_coordinates(shapely.get_exterior_ring(polygons)).astype(np.int64)
    if (outer_vertices * shapely.get_num_interior_rings(polygons)).sum() > MAX_HOLE_TESTS:
        raise oversized_area(
            say("too_many_holes", "The area has too many holes for so detailed an outline. Simplify it.")
        )
    rings = shapely.get_rings(polygons)
    sample, weight = _sample(rings)
    close = 0
    for these, _ in _close_pairs(sample):
        close += len(these)
        if close * weight > MAX_CLOSE_RINGS:
            raise oversized_area(
                say(
                    "too_many_close_rings",
                    "More than {most:,} pairs of the area's rings lie over or beside each other. Simplify it, "
                    "or remove repeated polygons.",
                    most=MAX_CLOSE_RINGS,
                )
            )
    _check_edges(rings)


def _check_edges(rings: NDArray[Any]) -> None:
    points, ring = shapely.get_coordinates(rings, return_index=True)
    starts, weight = _sample(np.flatnonzero(ring[:-1] == ring[1:]))
    edges = np.stack([points[starts], points[starts + 1]], axis=1)
    close = crossings = 0
    for these, those in _close_pairs(np.asarray(shapely.linestrings(edges))):
        one, other = edges[these], edges[those]
        close += len(these)
        crossings += int((_straddles(one, other) & _straddles(other, one)).sum())
        if crossings * weight > MAX_CROSSINGS:
            raise oversized_area(
                say(
                    "too_many_crossings",
                    "The area's edges cross each other more than {most:,} times. Check the order of its points, "
                    "or dissolve its overlaps.",
                    most=MAX_CROSSINGS,
                )
            )
        if close * weight > MAX_CLOSE_EDGES:
            raise oversized_area(
                say(
                    "too_many_close_edges",
                    "More than {most:,} pairs of the area's edges lie over or beside each other. Simplify it, "
                    "or remove repeated polygons.",
                    most=MAX_CLOSE_EDGES,
                )
            )


def _sample(items: NDArray[Any]) -> tuple[NDArray[Any], float]:
    """A sample, and how many pairs of the items each pair in it stands for."""
    return np.random.default_rng(0).permutation(items)[:SAMPLE], max(1, len(items) / SAMPLE) ** 2


def _close_pairs(geometries: NDArray[Any]) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """In batches, so that the caller can stop before the pairs fill the memory."""
    tree = shapely.STRtree(geometries)
    for first in range(0, len(geometries), BATCH):
        these, those = tree.query(geometries[first : first + BATCH])
        once = np.flatnonzero(these + first < those)
        for start in range(0, len(once), PAIRS_AT_ONCE):
            some = once[start : start + PAIRS_AT_ONCE]
            yield these[some] + first, those[some]


def _straddles(edges: NDArray[np.float64], lines: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each edge has an end on either side of its line."""
    direction = lines[:, 1:] - lines[:, :1]
    ends = edges - lines[:, :1]
    sides = direction[..., 0] * ends[..., 1] - direction[..., 1] * ends[..., 0]
    return sides[:, 0] * sides[:, 1] < 0
