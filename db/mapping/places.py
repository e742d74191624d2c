"""Where a project's tasks lie, in few enough bytes to draw them all at once."""

import asyncio
from collections.abc import Sequence

import numpy as np

from db.core.engine import Database
from db.geometry.tasks.layout import WITHOUT_JIT
from db.geometry.tiles import MAX_LATITUDE

WORLD = 2**30
"""The width of the Web Mercator square. A unit is 4 cm at the equator, and every tile's edges are whole numbers."""

_TASK = np.dtype([("longitudes", ">f8", 2), ("latitudes", ">f8", 2), ("parent", ">i4"), ("number", ">i4")])
# A task with parts on both sides of 180° is narrower when its western longitudes are counted on from there.
# Each OFFSET makes what is before it be worked out only once.
_BOXES = """
    SELECT string_agg(
        float8send(ST_XMin(box)) || float8send(ST_XMax(box)) || float8send(ST_YMax(box)) || float8send(ST_YMin(box))
        || int4send(parent) || int4send(number), ''
    ) FROM (
        SELECT parent, number, CASE WHEN ST_XMax(box) - ST_XMin(box) <= 180 THEN box ELSE (
            SELECT way FROM (VALUES (box), ((
                SELECT ST_3DExtent(ST_Translate(geom, CASE WHEN ST_XMin(geom) < 0 THEN 360 ELSE 0 END, 0))
                FROM ST_Dump(geometry)
            ))) ways (way) ORDER BY ST_XMax(way) - ST_XMin(way) LIMIT 1
        ) END AS box
        FROM (
            SELECT geometry, number, Box3D(geometry) AS box,
                   CAST(coalesce(parent_id - task_id(project_id, 0), 0) AS integer) AS parent
            FROM tasks WHERE is_task_of(id, %(project)s) AND id > task_id(%(project)s, %(after)s)
            ORDER BY id OFFSET 0
        ) boxed OFFSET 0
    ) in_order
"""


async def get_task_places(db: Database, after: int, projects: Sequence[int]) -> dict[int, bytes]:
    """The tasks numbered above `after`, in the format of docs/api.md, for projects that have passed the access rule."""
    places, after = {}, max(after, 0)
    for project in projects:
        async with db.transaction() as transaction:
            await transaction.run(WITHOUT_JIT)
            boxes = await transaction.call(_BOXES, project=project, after=after)
        places[project] = await asyncio.to_thread(_runs, boxes, after) if boxes else b""
    return places


def _runs(boxes: bytes, after: int) -> bytes:
    tasks = np.frombuffer(boxes, _TASK)
    latitudes = np.radians(tasks["latitudes"].clip(-MAX_LATITUDE, MAX_LATITUDE))
    left, right = np.rint((tasks["longitudes"] + 180) / 360 * WORLD).T
    top, bottom = np.rint((1 - np.arcsinh(np.tan(latitudes)) / np.pi) / 2 * WORLD).T
    rest = np.column_stack([top, right - left, bottom - top, tasks["parent"]])
    skipped = np.diff(tasks["number"], prepend=after) - 1
    continues = (skipped[1:] == 0) & (left[1:] == right[:-1]) & (rest[1:] == rest[:-1]).all(axis=1)
    starts = np.flatnonzero(np.r_[True, ~continues])
    runs = np.column_stack([left[starts], rest[starts], np.diff(starts, append=len(tasks))])
    # Before each run comes one of empty boxes, for the numbers that are skipped there. Most have none, and are dropped.
    gaps = np.zeros_like(runs)
    gaps[:, -1] = skipped[starts]
    both = np.hstack([gaps, runs]).reshape(-1, runs.shape[1])
    return bytes(both[both[:, -1] > 0].astype("<i4").tobytes())
