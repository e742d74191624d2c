"""Tasks' outlines, for projects that have passed the access rule."""

from collections.abc import Sequence
from typing import cast

import shapely
from sqlalchemy import LargeBinary, func, select, text

from db.core.engine import Runner
from db.core.errors import ErrorCode, Refusal
from db.core.prepared import prepared_once
from db.core.task_ids import task_id
from db.core.words import say
from db.geometry.area import Bbox, bbox_of
from db.mapping.tables import tasks

_BOXES_OF_PARTS = prepared_once(
    text("""
    SELECT id, (SELECT ST_AsBinary(ST_Collect(ST_Envelope(geom))) FROM ST_Dump(geometry))
    FROM tasks WHERE id = ANY (CAST(:ids AS bigint[]))
""")
)


async def get_outline(db: Runner, project: int, number: int) -> shapely.MultiPolygon:
    outline = func.ST_AsBinary(tasks.c.geometry, type_=LargeBinary)
    found = await db.value(select(outline).where(tasks.c.id == task_id(project, number)))
    if found is None:
        raise Refusal(ErrorCode.NOT_FOUND, say("no_such_task", "There is no such task."), "task")
    return _polygons(found)


async def get_boxes(db: Runner, ids: Sequence[int]) -> dict[int, Bbox]:
    return {task: bbox_of(_polygons(boxes)) for task, boxes in await db.rows(_BOXES_OF_PARTS, ids=list(ids))}


def _polygons(wkb: bytes) -> shapely.MultiPolygon:
    return cast(shapely.MultiPolygon, shapely.from_wkb(wkb))
