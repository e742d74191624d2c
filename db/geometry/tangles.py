"""Refuses outlines so tangled that repairing and uniting them would take minutes."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from db.geometry.area import oversized_area

MAX_CROSSINGS = 50_000
# Pairs of edges whose bounding boxes meet. An overlay has to compare each such pair.
MAX_CLOSE_PAIRS = 30_000_000

SAMPLED_EDGES = 30_000
BATCH = 64


def check_tangles(rings: NDArray[Any]) -> None:
    """Counts exactly up to SAMPLED_EDGES edges, and from a seeded sample beyond."""
    points, ring = shapely.get_coordinates(rings, return_index=True)
    starts = np.flatnonzero(ring[:-1] == ring[1:])
    scale = max(1, len(starts) / SAMPLED_EDGES) ** 2
    starts = np.random.default_rng(0).permutation(starts)[:SAMPLED_EDGES]
    edges = np.stack([points[starts], points[starts + 1]], axis=1)
    lines = np.asarray(shapely.linestrings(edges))
    tree = shapely.STRtree(lines)
    close_pairs = crossings = 0
    for first in range(0, len(lines), BATCH):
        these, those = tree.query(lines[first : first + BATCH])
        once = these + first < those
        one, other = edges[these[once] + first], edges[those[once]]
        close_pairs += len(one)
        crossings += int((_straddles(one, other) & _straddles(other, one)).sum())
        if crossings * scale > MAX_CROSSINGS:
            raise oversized_area(
                f"The area's edges cross each other more than {MAX_CROSSINGS:,} times. "
                "Check the order of its points, or dissolve its overlaps."
            )
        if close_pairs * scale > MAX_CLOSE_PAIRS:
            raise oversized_area(
                f"More than {MAX_CLOSE_PAIRS:,} pairs of the area's edges lie over or beside each other. "
                "Simplify it, or remove repeated polygons."
            )


def _straddles(edges: NDArray[np.float64], lines: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each edge has an end on either side of its line."""
    direction = lines[:, 1:] - lines[:, :1]
    ends = edges - lines[:, :1]
    sides = direction[..., 0] * ends[..., 1] - direction[..., 1] * ends[..., 0]
    return sides[:, 0] * sides[:, 1] < 0
