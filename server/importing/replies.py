"""The parts of a Tasking Manager's replies that an import reads."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.dataclasses import dataclass

from db.geometry.tasks.layout import MAX_TASKS


class ImportFailure(Exception):
    """A project cannot be imported. The message names the cause."""


# Older versions write UTC with no zone.
Moment = Annotated[datetime, AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC))]
Words = Annotated[str, BeforeValidator(lambda text: text or ""), AfterValidator(lambda text: text.replace("\0", ""))]
Status = Literal[
    "READY", "LOCKED_FOR_MAPPING", "MAPPED", "LOCKED_FOR_VALIDATION", "VALIDATED", "INVALIDATED", "BADIMAGERY"
]

_CAMEL_CASE = ConfigDict(alias_generator=to_camel)


class Reply(BaseModel):
    model_config = _CAMEL_CASE


# Not a model, which would take several times the memory for each of a project's many rows.
@dataclass(frozen=True, slots=True, config=_CAMEL_CASE)
class Row:
    history_id: int
    action: str
    action_date: Moment
    action_by: str | None = None
    action_text: str | None = None


class TaskReply(Reply):
    task_status: Status | None = None
    task_history: list[Row]
    auto_unlock_seconds: float | None = None


class TaskProperties(Reply):
    task_id: int
    task_status: Status
    task_x: int | None = None
    task_y: int | None = None
    task_zoom: int | None = None


class Feature(Reply):
    geometry: Any
    properties: TaskProperties


class Features(Reply):
    features: list[Feature] = Field(min_length=1, max_length=MAX_TASKS)


class Texts(Reply):
    locale: Words = ""
    name: Words = ""
    short_description: Words = ""
    description: Words = ""
    instructions: Words = ""
    per_task_instructions: Words = ""


class ProjectReply(Reply):
    status: Literal["DRAFT", "PUBLISHED", "ARCHIVED"] = Field(validation_alias=AliasChoices("status", "projectStatus"))
    private: bool | None = None
    area_of_interest: Any
    priority_areas: list[Any] | None = None
    tasks: Features
    project_info: Texts = Texts()
    imagery: Words = ""
    changeset_comment: Words = ""
    created: Moment | None = None
    due_date: Moment | None = None
    license_id: int | None = None
    mapping_permission: str | None = None
    validation_permission: str | None = None
    mapping_permission_level_id: int | None = None
    validation_permission_level_id: int | None = None
    # What older versions have in place of the two permissions.
    enforce_mapper_level: bool | None = None
    restrict_mapping_level_to_project: bool | None = None
    enforce_validator_role: bool | None = None
    restrict_validation_role: bool | None = None
    restrict_validation_level_intermediate: bool | None = None
    allow_non_beginners: bool | None = None

    @property
    def task_ids(self) -> list[int]:
        return sorted(feature.properties.task_id for feature in self.tasks.features)


class Level(Reply):
    id: int
    ordering: int


class LevelsReply(Reply):
    levels: list[Level] = Field(min_length=1)


R = TypeVar("R", bound=Reply)


def parse(model: type[R], body: bytes) -> R:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        place = ".".join(map(str, fault["loc"])) or "the body"
        raise ImportFailure(f"The reply is not a Tasking Manager's. At {place}: {fault['msg']}.") from None
