"""A Tasking Manager's project as one of ours. Pure functions, which report what they cannot keep."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import TypeAlias

import shapely

from db.access.rights import ProjectStatus
from db.core.errors import Refusal
from db.core.languages import checked_language
from db.core.text import MAX_COMMENT, MAX_DOCUMENT, MAX_NAME
from db.geometry.area import Area
from db.geometry.formats.geojson import read_geojson
from db.geometry.tasks.split import DEEPEST_ZOOM
from db.geometry.tiles import Tile, north_edge, west_edge
from db.importing.past import PastAction, PastProject, PastTask
from db.mapping.kinds import ActionKind
from db.mapping.states import TaskState
from db.projects.imagery import imagery_service
from db.projects.settings import DEFAULT_LOCK_SECONDS, MAX_LOCK_SECONDS, ProjectSettings, checked_settings
from server.importing.histories import RowKey, is_known, missing_state, translate_history, without_copies
from server.importing.replies import ProjectReply, TaskProperties, TaskReply

Warn: TypeAlias = Callable[[str], None]

ORIGINAL_ID = "tm_task_id"
_MAX_CHANGESET_COMMENT = 200
# In tile widths. The source's grid is rounded, and lies a little off ours.
_TILE_MARGIN = 0.05


def translate_project(
    number: int,
    project: ProjectReply,
    histories: Mapping[int, TaskReply],
    lowest_levels: set[int],
    now: datetime,
    warn: Warn,
) -> PastProject:
    lock_seconds = _lock_seconds(histories)
    settings = _texts(number, project, warn) | _access(project, lowest_levels, warn)
    settings |= {"imagery": _imagery(project, warn), "due_at": project.due_date, "lock_seconds": lock_seconds}
    return PastProject(
        settings,
        read_geojson(project.area_of_interest),
        _priority_area(project, warn),
        min(project.created or now, now),
        list(_tasks(project, histories, timedelta(seconds=lock_seconds), now, warn)),
    )


def _tasks(
    project: ProjectReply, histories: Mapping[int, TaskReply], period: timedelta, now: datetime, warn: Warn
) -> Iterator[PastTask]:
    features = [
        {"type": "Feature", "geometry": feature.geometry, "properties": {ORIGINAL_ID: feature.properties.task_id}}
        for feature in project.tasks.features
    ]
    ground = read_geojson({"type": "FeatureCollection", "features": features})
    shapes = {shape.properties[ORIGINAL_ID]: shape for shape in ground.shapes}
    inherited: set[RowKey] = set()
    unknown: set[str] = set()
    for task in sorted((feature.properties for feature in project.tasks.features), key=lambda task: task.task_id):
        if (shape := shapes.get(task.task_id)) is None:
            warn(f"Task {task.task_id} encloses no ground, and is left out.")
            continue
        reply = histories.get(task.task_id)
        rows = reply.task_history if reply else []
        unknown.update(row.action for row in rows if not is_known(row))
        history = translate_history(without_copies(filter(is_known, rows), inherited), period, now)
        # The task's own reply is the newer one, and of the same moment as its history.
        status = (reply and reply.task_status) or task.task_status
        state = missing_state(history, status)
        if state or reply is None:
            cause = "its history there says otherwise" if reply else "it could not give the history"
            text = f"The Tasking Manager had this task as {status}, but {cause}."
            warn(f"Task {task.task_id}: {text} The status is kept.")
            state = state or TaskState.TO_MAP
            history.append(PastAction(now, ActionKind.SET_STATE, state, None, text))
        yield PastTask(shape, _tile(task, shape.geometry), history)
    if unknown:
        warn(f"History rows that mean nothing here are left out: {sorted(unknown)[:10]}.")


def _tile(task: TaskProperties, geometry: shapely.MultiPolygon) -> Tile | None:
    """Only if the task lies in it, because a split cuts along the tile's middle."""
    x, from_south, zoom = task.task_x, task.task_y, task.task_zoom
    if x is None or from_south is None or zoom is None or not 0 <= zoom <= DEEPEST_ZOOM:
        return None
    if not (0 <= x < 2**zoom and 0 <= from_south < 2**zoom):
        return None
    y = 2**zoom - 1 - from_south
    left, right = west_edge([x - _TILE_MARGIN, x + 1 + _TILE_MARGIN], zoom)
    top, bottom = north_edge([y - _TILE_MARGIN, y + 1 + _TILE_MARGIN], zoom)
    return Tile(x, y, zoom) if shapely.box(left, bottom, right, top).covers(geometry) else None


def _access(project: ProjectReply, lowest_levels: set[int], warn: Warn) -> ProjectSettings:
    """The source's teams, levels and licences are not read. Each becomes a restriction to members, never an opening."""
    licensed = project.license_id is not None
    mapping = (
        project.mapping_permission not in (None, "ANY"),
        project.mapping_permission_level_id not in (None, *lowest_levels),
        project.enforce_mapper_level,
        project.restrict_mapping_level_to_project,
    )
    checking = (
        project.validation_permission not in (None, "ANY"),
        project.validation_permission_level_id not in (None, *lowest_levels),
        project.enforce_validator_role,
        project.restrict_validation_role,
        project.restrict_validation_level_intermediate,
        project.allow_non_beginners,
    )
    if project.private is None:
        warn("The source does not say whether the project is private, so it is.")
    if licensed:
        warn("The source asks people to accept a licence, so only members may map and check.")
    for work, limits in (("map", mapping), ("check", checking)):
        if any(limits):
            warn(f"The source names a level, team or role for those who {work}, so only members may {work}.")
    return {
        "status": ProjectStatus(project.status),
        "private": project.private is not False,
        "restrict_mapping": licensed or any(mapping),
        "restrict_checking": licensed or any(checking),
    }


def _texts(number: int, project: ProjectReply, warn: Warn) -> ProjectSettings:
    def fitted(text: str, what: str, limit: int) -> str:
        if len(text) > limit:
            warn(f"The {what} is cut to {limit:,} characters.")
        return text[:limit]

    info = project.project_info
    description = info.description
    if info.short_description not in description:
        description = f"{info.short_description}\n\n{description}".strip()
    if set(re.findall(r"\{(\w+)\}", info.per_task_instructions)) - {"x", "z"}:
        warn("Check the task instructions: {y} counts from the north here, and the source gives no task properties.")
    return {
        "name": fitted(_one_line(info.name), "name", MAX_NAME) or f"Project {number}",
        "language": _language(info.locale or "en", warn),
        "description": fitted(description, "description", MAX_DOCUMENT),
        "instructions": fitted(info.instructions, "text of the instructions", MAX_DOCUMENT),
        "task_instructions": fitted(info.per_task_instructions, "text of the task instructions", MAX_COMMENT),
        "changeset_comment": fitted(_one_line(project.changeset_comment), "changeset comment", _MAX_CHANGESET_COMMENT),
    }


def _one_line(text: str) -> str:
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text).split())


def _language(locale: str, warn: Warn) -> str:
    try:
        return checked_language(locale)
    except Refusal as refusal:
        warn(f"The project is taken to be in English. {refusal}")
        return "en"


def _imagery(project: ProjectReply, warn: Warn) -> str:
    try:
        imagery = str(checked_settings({"imagery": project.imagery})["imagery"])
    except Refusal as refusal:
        warn(f"The imagery is left out. {refusal}")
        return ""
    # Without its licence, everyone who sees the project would see the address, which often holds a key.
    if project.license_id is not None and imagery_service(imagery):
        warn("The imagery is left out, because it has a licence. Give the project one here, and then set the imagery.")
        return ""
    return imagery


def _priority_area(project: ProjectReply, warn: Warn) -> Area | None:
    if not project.priority_areas:
        return None
    try:
        return read_geojson({"type": "GeometryCollection", "geometries": project.priority_areas})
    except Refusal as refusal:
        warn(f"The priority areas are left out. {refusal}")
        return None


def _lock_seconds(histories: Mapping[int, TaskReply]) -> int:
    given = (reply.auto_unlock_seconds or 0 for reply in histories.values())
    return next((round(seconds) for seconds in given if 1 <= seconds <= MAX_LOCK_SECONDS), DEFAULT_LOCK_SECONDS)
