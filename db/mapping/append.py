"""From requests to appended actions: read, decide, append, and start again if someone else came first."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import index
from typing import Any

import orjson
from sqlalchemy import text

from db.accounts.retries import Retry, enum_value, record
from db.accounts.users import User
from db.core.durability import secure_earlier_commits
from db.core.engine import Database
from db.core.errors import DatabaseUnavailable, ErrorCode, Refusal
from db.core.outages import ConnectionLost
from db.core.signals import Signal, signal_soon
from db.core.text import MAX_COMMENT, checked_text
from db.core.words import say
from db.mapping import rules
from db.mapping.check_queue import ByNeed, catch_up
from db.mapping.kinds import ActionKind, Trait, has
from db.mapping.model import Change, Task, action_from, task_from
from db.mapping.recall import recall, remember
from db.mapping.rules import Request, Step
from db.mapping.situation import Situation, read_situation
from db.mapping.split import cut_task, insert_pieces
from db.mapping.tasks import get_locks
from db.mapping.unanswered import find_appended, void_decisions

_MAX_ATTEMPTS = 200
_PAUSE_PER_ATTEMPT = 0.001
# The append itself may be what ends its connections.
_MAX_LOSSES = 3

_APPEND = "SELECT append_proposals(%(project)s, CAST(%(items)s AS json))"
_CHANGES = text("SELECT changes FROM changes_between(:project, :first, :last)")


@dataclass(frozen=True, slots=True)
class _Proposal:
    """One caller's steps, and what must still hold for them. Without an actor, they are the server's."""

    steps: Sequence[Step]
    actor: int | None = None
    revision: int | None = None
    is_admin: bool = False
    retry_key: str | None = None
    fingerprint: str | None = None
    level: str | None = None
    by_need: bool = False
    mapper: int | None = None


async def perform(
    db: Database, user: User, project: int, requests: Sequence[Request], key: str | None, by_need: ByNeed | None = None
) -> list[Change]:
    """Appends an action for every request, or for none."""
    # A number of another type would fail the statement for all who share it.
    project, numbers = index(project), _checked_numbers(requests)
    retry = Retry.of(user.id, key, project, _for_fingerprint(requests, by_need) if key else None)
    kind, losses = requests[0].kind, 0
    recalled = recall(db, user.id, project, requests)
    for attempt in range(-1 if recalled else 0, _MAX_ATTEMPTS):
        if recalled and attempt < 0:
            situation = recalled
            try:
                steps = [_decide(request, situation) for request in requests]
            except Refusal:
                # Only a fresh read may refuse.
                continue
        else:
            situation = await read_situation(db, user.id, project, numbers, key)
            if situation.earlier:
                fingerprint, positions = situation.earlier
                retry.require_same(fingerprint)
                return await _earlier_changes(db, project, *positions)
            rules.admit(kind, situation.participant)
            if await _end_overdue_locks(db, situation):
                continue
            try:
                steps = [_decide(request, situation) for request in requests]
            except Refusal as refusal:
                raise await _naming_held_lock(db, user, refusal) from None
        proposal = _Proposal(
            steps, user.id, situation.revision, situation.is_admin, key, retry.fingerprint.hex(), situation.level
        )
        if by_need:
            proposal = replace(proposal, by_need=True, mapper=by_need.mapper)
        try:
            if kind is ActionKind.SPLIT:
                rows = await _append_split(db, situation.tasks[numbers[0]], proposal)
            else:
                rows = await _append(db, project, proposal)
        except ConnectionLost:
            await void_decisions(db, project, situation.revision)
            # With a key, the next read finds it.
            if key is None and (appended := await find_appended(db, project, user.id, steps, situation.position)):
                return await _earlier_changes(db, project, *appended)
            losses += 1
            if losses == _MAX_LOSSES:
                raise
            continue
        if changes := _changes(rows):
            remember(db, situation, changes)
            return changes
        if rows is not None and situation is not recalled:
            raise _nothing_to_pick(kind)
        if by_need and rows is None:
            # The queue may be further behind than an append will make up for.
            await catch_up(db, project)
        await asyncio.sleep(attempt * _PAUSE_PER_ATTEMPT)
    raise DatabaseUnavailable(say("tasks_too_busy", "Too many others are changing these tasks. Try again shortly."))


async def expire_locks(db: Database, overdue: Iterable[Task]) -> int:
    """Each project commits on its own, and is passed over if one of its tasks has moved on meanwhile."""
    by_project = defaultdict(list)
    for task in sorted(overdue, key=lambda task: task.id):
        by_project[task.project].append(rules.expire(task))
    expired = 0
    for project, steps in by_project.items():
        expired += len(await _append(db, project, _Proposal(steps)) or ())
    return expired


async def _end_overdue_locks(db: Database, situation: Situation) -> bool:
    """Whether there were any. The next read shows whether they ended."""
    named = (task for task in situation.tasks.values() if rules.is_overdue(task, situation.participant.now))
    if overdue := {*named, *situation.overdue}:
        with suppress(ConnectionLost):
            await expire_locks(db, overdue)
    return bool(overdue)


async def _naming_held_lock(db: Database, user: User, refusal: Refusal) -> Refusal:
    """The rules know only that there is a lock. It stays unnamed if the user can no longer see its project."""
    if refusal.code is not ErrorCode.ALREADY_HOLDING_LOCK or not (held := await get_locks(db, user.id)):
        return refusal
    task = held[0]
    cause = say(
        "already_holding_task",
        "You already hold a lock on task {task} of project {project}. Finish or release your work there first.",
        task=task.number,
        project=task.project,
    )
    return Refusal(refusal.code, cause, task=task.number, project=task.project)


def _nothing_to_pick(kind: ActionKind) -> Refusal:
    if kind is ActionKind.MAP:
        return Refusal(ErrorCode.NO_TASK_AVAILABLE, say("no_task_to_map", "There is no task to map right now."))
    return Refusal(ErrorCode.NO_TASK_AVAILABLE, say("no_task_to_check", "There is no task for you to check right now."))


def _for_fingerprint(requests: Sequence[Request], by_need: ByNeed | None) -> object:
    if by_need:
        return record("ByNeed", mapper=by_need.mapper)
    return [
        record("Request", kind=enum_value("ActionKind", r.kind), task=r.task, text=r.text, undoes=r.position)
        for r in requests
    ]


def _decide(request: Request, situation: Situation) -> Step:
    if request.task is None:
        return rules.decide_pick(request.kind, situation.participant)
    if request.task not in situation.tasks:
        raise rules.no_task_of_number(request.task, "task")
    task = situation.tasks[request.task]
    return rules.decide(request, task, situation.participant, lost_by=situation.lost.get(task.number))


async def _append(db: Database, project: int, proposal: _Proposal) -> Any:
    rows = await db.write_gathered(_APPEND, proposal, owner=proposal.actor, project=project)
    if rows:
        signal_soon(db, Signal.PROJECT, project)
    return rows


async def _append_split(db: Database, task: Task, proposal: _Proposal) -> Any:
    pieces = await cut_task(db, task)
    async with db.transaction() as transaction:
        (rows,) = await transaction.call(_APPEND, project=task.project, items=orjson.dumps([proposal]).decode())
        for change in _changes(rows):
            await insert_pieces(transaction, change, pieces)
    signal_soon(db, Signal.PROJECT, task.project)
    return rows


def _checked_numbers(requests: Sequence[Request]) -> list[int]:
    if not requests:
        raise rules.no_task_named()
    if len(requests) > rules.MAX_BATCH:
        cause = say("batch_too_large", "A batch holds at most {most} tasks.", most=rules.MAX_BATCH)
        raise Refusal(ErrorCode.TOO_LARGE, cause, "tasks")
    numbers: list[int] = []
    for request in requests:
        if request.text is not None:
            checked_text(request.text, "text", MAX_COMMENT, required=has(request.kind, Trait.REMARK))
        if request.task in numbers:
            cause = say("task_named_twice", "Task {task} is named twice.", task=request.task)
            raise Refusal(ErrorCode.INVALID_INPUT, cause, "tasks", request.task)
        if request.task is not None:
            numbers.append(index(request.task))
    return numbers


async def _earlier_changes(db: Database, project: int, first: int, last: int) -> list[Change]:
    await secure_earlier_commits(db)
    return _changes(await db.value(_CHANGES, project=project, first=first, last=last))


def _changes(rows: list[Any] | None) -> list[Change]:
    return [Change(action_from(action, text), task_from(head)) for action, text, head in rows or ()]
