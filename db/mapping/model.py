"""Tasks and actions as the database interface returns them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from db.mapping.kinds import ActionKind, Trait, has
from db.mapping.states import TaskState


@dataclass(frozen=True, slots=True)
class Lock:
    holder: int
    since: datetime
    expires_at: datetime
    position: int
    """Of the action that took it."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """The newest action that left the task in a new unlocked state and has not been undone."""

    position: int
    kind: ActionKind
    by: int | None
    state_before: TaskState


@dataclass(frozen=True, slots=True)
class Task:
    id: int
    project: int
    number: int
    state: TaskState
    resting_state: TaskState
    """The state, or for a locked task the state before the lock."""
    position: int
    """Of its newest action that is not a comment, 0 for none."""
    lock: Lock | None = None
    outcome: Outcome | None = None
    mapped_by: int | None = None
    parent: int | None = None
    depth: int = 0
    priority: bool = False

    @property
    def checked_by(self) -> int | None:
        if self.outcome and has(self.outcome.kind, Trait.VERDICT):
            return self.outcome.by
        return None


@dataclass(frozen=True, slots=True)
class Action:
    project: int
    position: int
    task_id: int
    task_number: int
    kind: ActionKind
    state: TaskState
    by: int | None
    at: datetime
    undoes: int | None
    text: str | None


@dataclass(frozen=True, slots=True)
class Change:
    """An action, and its task as it is now."""

    action: Action
    task: Task


def task_from(head: dict[str, Any]) -> Task:
    """From a row of task_heads as JSON, the form in which one statement can return several lists."""
    lock = outcome = None
    if head["expires_at"]:
        since, until = datetime.fromisoformat(head["locked_at"]), datetime.fromisoformat(head["expires_at"])
        lock = Lock(head["holder_id"], since, until, head["lock_position"])
    if head["outcome_kind"]:
        outcome = Outcome(
            head["outcome_position"],
            ActionKind[head["outcome_kind"]],
            head["outcome_by"],
            TaskState[head["state_before_outcome"]],
        )
    return Task(
        head["task_id"],
        head["project_id"],
        head["number"],
        TaskState[head["state"]],
        TaskState[head["resting_state"]],
        head["position"],
        lock,
        outcome,
        head["mapper_id"],
        head["parent_id"],
        head["depth"],
        head["priority"],
    )


def action_from(row: dict[str, Any], text: str | None) -> Action:
    """From a row of actions as JSON."""
    return Action(
        row["project_id"],
        row["position"],
        row["task_id"],
        row["task_number"],
        ActionKind[row["kind"]],
        TaskState[row["state"]],
        row["actor_id"],
        datetime.fromisoformat(row["at"]),
        row["undoes"],
        text,
    )
