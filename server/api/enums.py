"""The database interface's enums, as GraphQL enums."""

import strawberry

from db.errors import ErrorCode
from db.geometry.layout import Layout
from db.mapping.model import ActionKind, TaskState
from db.projects.projects import ProjectStatus

strawberry.enum(ErrorCode, description="Why a request was refused.")
strawberry.enum(TaskState, description="The order is fixed: `packed` depends on it.")
strawberry.enum(ActionKind, description="What an action did to its task.")
strawberry.enum(Layout, name="TaskLayout", description="A grid of map tiles, or one task per feature.")
strawberry.enum(ProjectStatus, description="A draft exists only for its managers. An archived project is read-only.")
