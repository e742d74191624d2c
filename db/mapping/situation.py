"""Everything that a decision needs, read in one statement and so from one snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import text

from db.access.rights import no_such_project, rights_from
from db.core.engine import Database, Runner
from db.core.prepared import prepared_once
from db.core.task_ids import task_id
from db.mapping.kinds import ActionKind
from db.mapping.model import Task, task_from
from db.mapping.rules import Participant

_PARTICIPATION = prepared_once(text("SELECT to_json(s) FROM participation(:user) s WHERE project_id = ANY (:projects)"))
_SITUATIONS = "SELECT read_situations(CAST(%(items)s AS json))"


@dataclass(frozen=True, slots=True)
class Situation:
    participant: Participant
    revision: int
    is_admin: bool
    level: str
    position: int
    """The end of the project's log."""
    tasks: dict[int, Task]
    lost: dict[int, ActionKind]
    """The tasks on which the server or someone else ended the user's last lock, each with the action that did."""
    overdue: list[Task]
    """The user's own overdue locks in any project and, for a pick, anyone's in this one."""
    earlier: tuple[bytes, list[int]] | None
    """The fingerprint and result that the retry key stands for."""


async def read_situation(db: Database, user: int, project: int, numbers: Sequence[int], key: str | None) -> Situation:
    """With no numbers, the situation for a pick."""
    if not 0 < project < 2**31:
        raise no_such_project()
    ids = [task_id(project, number) for number in numbers if 0 < number < 2**31] if numbers else None
    row = await db.read_gathered(_SITUATIONS, {"actor": user, "project": project, "wanted": ids, "retry_key": key})
    if row is None:
        raise no_such_project()
    return Situation(
        _participant_from(user, row),
        row["revision"],
        row["is_admin"],
        row["level"],
        row["position"],
        {head["number"]: task_from(head) for head, _ in row["tasks"]},
        {head["number"]: ActionKind[ending] for head, ending in row["tasks"] if ending},
        [task_from(head) for head in row["overdue"]],
        row["earlier"] and (bytes.fromhex(row["earlier"][0]), row["earlier"][1]),
    )


async def get_participants(db: Runner, user: int, projects: Sequence[int]) -> dict[int, Participant]:
    rows = await db.values(_PARTICIPATION, user=user, projects=list(projects))
    return {row["project_id"]: _participant_from(user, row) for row in rows}


def _participant_from(user: int, row: dict[str, Any]) -> Participant:
    now = datetime.fromisoformat(row["now"])
    rules = (row["lock_seconds"], row["allow_self_checking"])
    return Participant(user, rights_from(row), *rules, row["holds_lock"], now, row["thresholds"])
