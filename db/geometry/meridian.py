"""Polygons that meet 180°: made continuous, and then cut there."""

import math
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import shapely
from shapely.affinity import translate

from db.core.words import say
from db.geometry.area import invalid_area, polygons_of

# Longitudes and latitudes. The last position need not repeat the first.
Ring: TypeAlias = list[tuple[float, float]]


def unwrap(rings: list[Ring]) -> list[Ring]:
    """One polygon's rings with no jump, all on the same copy of the world."""
    longitudes = [x for ring in rings for x, _ in ring]
    if max(longitudes) - min(longitudes) <= 180:
        return rings
    shell, *holes = (_without_jumps(ring) for ring in rings)
    middle = sum(_span(shell)) / 2
    moved = [shell]
    for hole in holes:
        shift = 360 * round((middle - sum(_span(hole)) / 2) / 360)
        moved.append([(x + shift, y) for x, y in hole])
    return moved


def wrap(geometry: shapely.MultiPolygon) -> list[shapely.MultiPolygon]:
    """The piece on each copy of the world, moved to between -180° and 180°."""
    west, _, east, _ = geometry.bounds
    return [
        translate(polygons_of(geometry & shapely.box(centre - 180, -91, centre + 180, 91)), -centre)
        for centre in range(360 * math.floor((west + 180) / 360), math.ceil(east + 180), 360)
    ]


def _span(ring: Ring) -> tuple[float, float]:
    return min(ring)[0], max(ring)[0]


def _without_jumps(ring: Ring) -> Ring:
    distinct = [here for here, following in pairwise([*ring, ring[0]]) if here != following]
    if len(distinct) < 3:
        return ring
    x = np.array(distinct)[:, 0]
    step = np.roll(x, -1) - x
    jumps = (abs(step) > 180) & (abs(step) < 360)
    inland = abs(x) != 180
    spans_world = x.min() == -180 and x.max() == 180 and not (jumps & inland & np.roll(inland, -1)).any()
    if spans_world and shapely.LinearRing(distinct).is_simple:
        return ring
    # A step from 180° to -180° is the side of a band round the world if the ring runs along the
    # meridian beside it. Otherwise the ring is only passing through.
    seams = abs(step) == 360
    passing = seams & (np.roll(step, 1) != 0) & (np.roll(step, -1) != 0)
    for reading in (jumps | passing, jumps | seams, jumps):
        turns = -np.sign(step) * reading
        if turns.sum() == 0:
            return _follow(distinct, turns.tolist())
    # The ring jumps and never jumps back, so it is very wide or it has a pole inside.
    if not shapely.LinearRing(distinct).is_simple:
        raise invalid_area(
            say("ring_circles_pole", "A ring of the area circles a pole. Draw it along 180° to the pole and back.")
        )
    return ring


def _follow(ring: Ring, turns: list[float]) -> Ring:
    """The edge from each position jumps east (1), west (-1) or not at all (0)."""
    continuous: Ring = []
    shift = 0.0
    for (here, following), turn in zip(pairwise([*ring, ring[0]]), turns, strict=True):
        continuous.append((here[0] + shift, here[1]))
        if turn and abs(here[0]) < 180 and abs(following[0]) < 180:
            continuous.append((180 * turn + shift, _crossing_latitude(here, following)))
        shift += 360 * turn
        if abs(shift) > 720:
            raise invalid_area(
                say("ring_winds_round_world", "A ring of the area winds round the world more than twice.")
            )
    return continuous


def _crossing_latitude(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Where the great circle meets 180°. An edge that jumps was drawn on a globe, not on a flat map."""
    (to_one, slope_one), (to_other, slope_other) = (
        (math.radians(180 - abs(x)), math.tan(math.radians(y))) for x, y in (one, other)
    )
    rise = slope_one * math.sin(to_other) + slope_other * math.sin(to_one)
    return math.degrees(math.atan2(rise, math.sin(to_one + to_other)))
