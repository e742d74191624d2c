"""The workflow's rules: pure functions, with no I/O and no clock."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from db.access.rights import Need, ProjectStatus, Rights
from db.accounts.levels import Level, Thresholds
from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from db.mapping.kinds import KINDS, ActionKind, Trait, has, kinds_with
from db.mapping.model import Lock, Task
from db.mapping.states import TaskState

MAX_BATCH = 100
MAX_SPLIT_DEPTH = 4
MAX_LOCK_PERIODS = 4
"""With all its extensions, a lock lasts at most this many times the project's lock time."""

_REQUESTED = kinds_with(Trait.REQUESTED)


@dataclass(frozen=True, slots=True)
class Participant:
    """One user in one project, at one moment."""

    user: int
    rights: Rights
    lock_seconds: int
    allow_self_checking: bool
    holds_lock: bool
    now: datetime
    thresholds: str | None = None
    """As `remember_thresholds` stored them. Only a refusal reads them."""


@dataclass(frozen=True, slots=True)
class Request:
    kind: ActionKind
    task: int | None
    """None asks for a task to be picked."""
    text: str | None = None
    position: int | None = None
    """Of the action that its sender means: the outcome to undo, or the one that took the lock to release."""


@dataclass(frozen=True, slots=True)
class Step:
    """An action that is yet to be appended. It holds only while `previous` is the task's position."""

    task: int | None
    kind: ActionKind
    state: TaskState | None
    previous: int | None
    undoes: int | None = None
    hold_seconds: int | None = None
    hold_until: datetime | None = None
    text: str | None = None


def no_task_named() -> Refusal:
    return Refusal(ErrorCode.INVALID_INPUT, say("batch_empty", "Name at least one task."), "tasks")


def no_task_of_number(number: int, field: str) -> Refusal:
    cause = say("no_task_of_number", "There is no task {task}.", task=number)
    return Refusal(ErrorCode.NOT_FOUND, cause, field, number)


def is_overdue(task: Task, now: datetime) -> bool:
    return task.lock is not None and task.lock.expires_at <= now


def expire(task: Task) -> Step:
    return Step(task.number, ActionKind.EXPIRE, task.resting_state, task.position)


def admit(kind: ActionKind, who: Participant) -> None:
    """The part of the rules that is the same for every task. For locks, access.sql says the same."""
    who.rights.require_taking_part()
    if who.rights.status is ProjectStatus.DRAFT:
        cause = say("project_is_draft", "The project is a draft. Publish it first.")
        raise Refusal(ErrorCode.WRONG_STATE, cause, "project")
    who.rights.require_not_archived()
    lock = KINDS[kind].leaves
    if lock is TaskState.LOCKED_FOR_MAPPING and not who.rights.may_map:
        _require_met(who.rights.map_needs, who)
        raise Refusal(ErrorCode.FORBIDDEN, say("mappers_only", "Only the project's mappers may map here. Ask to join."))
    if lock is TaskState.LOCKED_FOR_CHECKING and not who.rights.may_check:
        _require_met(who.rights.check_needs, who)
        cause = say("checkers_only", "Only the project's checkers may check here. Ask to join.")
        raise Refusal(ErrorCode.FORBIDDEN, cause)
    # Levels and the licence keep nobody from commenting, or a manager from releasing a lock.
    if not (who.rights.may_map or who.rights.may_check or who.rights.map_needs or who.rights.check_needs):
        cause = say("members_only", "Only the project's members may work here. Ask to join.")
        raise Refusal(ErrorCode.FORBIDDEN, cause)


def _require_met(need: Need | None, who: Participant) -> None:
    if need is Need.LICENCE:
        cause = say("licence_not_accepted", "This project's imagery has a licence. Read and accept it first.")
        raise Refusal(ErrorCode.LICENCE_NOT_ACCEPTED, cause)
    if need is not None:
        changesets, tasks = Thresholds.model_validate_json(who.thresholds or "{}").of(Level(need))
        cause = say(
            "level_too_low",
            "This work needs the {level:words} level. You reach it with {changesets:,} changesets on OpenStreetMap, "
            "which are counted when you sign in, or when others have approved {tasks:,} of your tasks here. "
            "An admin can also set your level.",
            level=need,
            changesets=changesets,
            tasks=tasks,
        )
        raise Refusal(ErrorCode.LEVEL_TOO_LOW, cause)


def decide_pick(kind: ActionKind, who: Participant) -> Step:
    """A lock on a task that is yet to be picked."""
    admit(kind, who)
    if who.holds_lock:
        cause = say("already_holding_lock", "You already hold a lock. Finish or release it first.")
        raise Refusal(ErrorCode.ALREADY_HOLDING_LOCK, cause)
    return Step(None, kind, KINDS[kind].leaves, None, hold_seconds=who.lock_seconds)


def decide(request: Request, task: Task, who: Participant, *, lost_by: ActionKind | None = None) -> Step:
    """`task` has no overdue lock. `lost_by` is the action by which the user lost their last lock on it, if they did."""
    kind = request.kind
    if has(kind, Trait.TAKES_LOCK):
        step = decide_pick(kind, who)
        _require_available(step.state, task, who)
        return replace(step, task=task.number, previous=task.position)
    admit(kind, who)
    if has(kind, Trait.REMARK):
        return Step(task.number, kind, None, None, text=request.text)
    if task.state is TaskState.RETIRED:
        cause = say("task_retired", "Task {task} has been retired, so it takes no more work.", task=task.number)
        raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    if kind is ActionKind.UNDO:
        return _undo(request, task, who)
    lock = _require_lock(request, task, who, lost_by)
    if kind is ActionKind.EXTEND:
        return _extend(task, lock, who)
    if kind is ActionKind.SPLIT and task.depth >= MAX_SPLIT_DEPTH:
        cause = say(
            "task_split_too_often",
            "Task {task} comes from {most} splits, which is the limit.",
            task=task.number,
            most=MAX_SPLIT_DEPTH,
        )
        raise Refusal(ErrorCode.TOO_LARGE, cause, task=task.number)
    return Step(task.number, kind, _state_after(kind, task), task.position, text=request.text)


def allowed_actions(task: Task, who: Participant) -> list[ActionKind]:
    if is_overdue(task, who.now):
        task = replace(task, state=task.resting_state, lock=None)
    allowed: list[ActionKind] = []
    for kind in _REQUESTED:
        try:
            decide(Request(kind, task.number), task, who)
        except Refusal:
            continue
        allowed.append(kind)
    return allowed


def is_checkable(task: Task) -> bool:
    """A verdict that leaves a task unmappable has confirmed that it is. states.sql says the same."""
    confirmed = task.outcome is not None and has(task.outcome.kind, Trait.VERDICT)
    return task.state is TaskState.TO_CHECK or (task.state is TaskState.UNMAPPABLE and not confirmed)


def is_own_work(task: Task, who: Participant) -> bool:
    """Whether the ban on checking one's own work keeps them from the task. states.sql says the same."""
    return task.mapped_by == who.user and not who.allow_self_checking


def _may_review_again(task: Task, who: Participant) -> bool:
    return task.state is TaskState.DONE and who.rights.appointed_checker


def _state_after(kind: ActionKind, task: Task) -> TaskState:
    if kind is ActionKind.GOOD and task.resting_state is TaskState.UNMAPPABLE:
        return TaskState.UNMAPPABLE
    return KINDS[kind].leaves or task.resting_state


def _require_available(lock: TaskState | None, task: Task, who: Participant) -> None:
    if lock is TaskState.LOCKED_FOR_MAPPING:
        if task.state is not TaskState.TO_MAP:
            cause = say(
                "task_cannot_be_mapped",
                "Task {task} is {state}, so you cannot map it now.",
                task=task.number,
                state=task.state,
            )
            raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    elif not (is_checkable(task) or _may_review_again(task, who)):
        cause = say(
            "task_not_waiting_for_check",
            "Task {task} is {state}, so you cannot check it now.",
            task=task.number,
            state=task.state,
        )
        raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    elif is_own_work(task, who):
        cause = say(
            "task_is_own_work", "Task {task} is your own work, so someone else has to check it.", task=task.number
        )
        raise Refusal(ErrorCode.OWN_WORK, cause, task=task.number)


def _require_lock(request: Request, task: Task, who: Participant, lost_by: ActionKind | None) -> Lock:
    kind, lock = request.kind, task.lock
    # A manager who has lost their own lock may not know it, so they must say which other one they mean.
    overrules = kind is ActionKind.RELEASE and who.rights.manages and (lost_by is None or request.position is not None)
    if lock is None or not (lock.holder == who.user or overrules):
        if lost_by is ActionKind.EXPIRE:
            cause = say("lock_expired", "Task {task} is no longer yours: your lock expired.", task=task.number)
            raise Refusal(ErrorCode.LOCK_EXPIRED, cause, task=task.number)
        if lock is None:
            cause = say(
                "task_not_locked",
                "Task {task} is {state}, and has to be locked first.",
                task=task.number,
                state=task.state,
            )
            raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
        cause = say("task_locked_by_another", "Task {task} is locked by someone else.", task=task.number)
        raise Refusal(ErrorCode.NOT_LOCK_HOLDER, cause, task=task.number)
    if request.position not in (None, lock.position):
        cause = say(
            "task_has_another_lock",
            "Task {task} has moved on: its lock was taken by action {position}.",
            task=task.number,
            position=lock.position,
        )
        raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    if KINDS[kind].needs not in (None, task.state):
        cause = say(
            "task_does_not_take_action",
            'Task {task} is {state}, so the action "{kind}" does not apply to it.',
            task=task.number,
            state=task.state,
            kind=kind,
        )
        raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    return lock


def _extend(task: Task, lock: Lock, who: Participant) -> Step:
    period = timedelta(seconds=who.lock_seconds)
    cap = lock.since + period * MAX_LOCK_PERIODS
    if min(who.now + period, cap) <= lock.expires_at:
        cause = say("lock_cannot_be_extended", "Task {task} cannot stay locked for any longer.", task=task.number)
        raise Refusal(ErrorCode.TOO_LARGE, cause, task=task.number)
    return Step(
        task.number,
        ActionKind.EXTEND,
        task.state,
        task.position,
        hold_seconds=who.lock_seconds,
        hold_until=cap,
    )


def _undo(request: Request, task: Task, who: Participant) -> Step:
    outcome = task.outcome
    if task.lock is not None or task.state is TaskState.SPLIT:
        cause = say(
            "task_cannot_be_undone", "Task {task} is {state}, and cannot be undone.", task=task.number, state=task.state
        )
        raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    # Of the ways back to TO_MAP, only a checker's verdict can be undone.
    if outcome is None or not has(outcome.kind, Trait.VERDICT if task.state is TaskState.TO_MAP else Trait.UNDOABLE):
        cause = say(
            "nothing_to_undo", "Task {task} is {state}, and has nothing to undo.", task=task.number, state=task.state
        )
        raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    if request.position not in (None, outcome.position):
        cause = say(
            "task_moved_on",
            "Task {task} has moved on: the action to undo is {position}.",
            task=task.number,
            position=outcome.position,
        )
        raise Refusal(ErrorCode.WRONG_STATE, cause, task=task.number)
    if outcome.by != who.user and not who.rights.appointed_checker:
        cause = say("undo_not_allowed", "Only its author, an appointed checker or a manager may undo an action.")
        raise Refusal(ErrorCode.FORBIDDEN, cause, task=task.number)
    return Step(task.number, ActionKind.UNDO, outcome.state_before, task.position, outcome.position, text=request.text)
