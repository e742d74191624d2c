"""What a manager may set on a project, and the checks on each value."""

from datetime import datetime
from enum import StrEnum
from typing import Any, TypedDict

from db.access.rights import ProjectStatus
from db.accounts.levels import Level
from db.core.errors import ErrorCode, Refusal
from db.core.languages import checked_language
from db.core.text import MAX_COMMENT, MAX_DOCUMENT, MAX_NAME, checked_line, checked_text, require_no_null
from db.core.words import say
from db.projects.imagery import check_imagery

DEFAULT_LOCK_SECONDS = 7_200
MAX_LOCK_SECONDS = 7 * 24 * 3_600

# OpenStreetMap takes 255 characters in a changeset comment, and the project's hashtag needs room.
_LINES = {"name": MAX_NAME, "imagery": 2_000, "changeset_comment": 200}
_NULLABLE = {"due_at", "licence_id", "organisation_id"}
_DOCUMENTS = {"description": MAX_DOCUMENT, "instructions": MAX_DOCUMENT, "task_instructions": MAX_COMMENT}


class Priority(StrEnum):
    URGENT = "URGENT"
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"


class Difficulty(StrEnum):
    EASY = "EASY"
    MODERATE = "MODERATE"
    CHALLENGING = "CHALLENGING"


class ProjectSettings(TypedDict, total=False):
    name: str
    description: str
    instructions: str
    task_instructions: str
    language: str
    imagery: str
    changeset_comment: str
    due_at: datetime | None
    priority: Priority
    difficulty: Difficulty
    lock_seconds: int
    status: ProjectStatus
    private: bool
    restrict_mapping: bool
    restrict_checking: bool
    map_level: Level
    check_level: Level
    licence_id: int | None
    allow_self_checking: bool
    messages_enabled: bool
    forums_enabled: bool
    organisation_id: int | None


def checked_settings(settings: ProjectSettings) -> dict[str, Any]:
    require_no_null(settings, _NULLABLE)
    values: dict[str, Any] = dict(settings)
    for name, value in values.items():
        if name not in ProjectSettings.__annotations__:
            cause = say("no_such_setting", "A project has no setting {name}.", name=name)
            raise Refusal(ErrorCode.INVALID_INPUT, cause, name)
        if name in _LINES:
            values[name] = checked_line(value, name, _LINES[name], required=name == "name")
        elif name == "language":
            values[name] = checked_language(value)
        elif name in _DOCUMENTS:
            checked_text(value, name, _DOCUMENTS[name])
        elif name == "lock_seconds" and not 1 <= value <= MAX_LOCK_SECONDS:
            cause = say("lock_time_out_of_range", "A lock lasts 1 to {most:,} seconds.", most=MAX_LOCK_SECONDS)
            raise Refusal(ErrorCode.INVALID_INPUT, cause, name)
    check_imagery(values.get("imagery", ""))
    return values
