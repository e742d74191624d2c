"""From requests to appended actions: read, decide, append, and start again if someone else came first."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from sqlalchemy import text

from db.accounts.retries import Retry
from db.accounts.users import User
from db.engine import Database, Runner
from db.errors import DatabaseUnavailable, ErrorCode, Refusal
from db.mapping import rules
from db.mapping.model import ActionKind, Change, Task, action_from, task_from
from db.mapping.rules import Request, Step
from db.mapping.situation import Situation, read_situation
from db.mapping.split import cut_task, insert_pieces
from db.text import MAX_COMMENT, checked_text

_MAX_ATTEMPTS = 200
_PICK_PAUSE_SECONDS = 0.005

_ARGUMENTS = "%(project)s, %(revision)s, %(user)s, %(key)s, %(fingerprint)s, CAST(%(steps)s AS json)"
_APPEND = f"SELECT append_steps({_ARGUMENTS})"
_PICK = f"SELECT append_pick({_ARGUMENTS}, %(not_mapped_by)s)"
_CHANGES = text("SELECT changes_between(:project, :first, :last)")
_AVAILABLE = {
    ActionKind.MAP: text("SELECT 1 FROM task_heads WHERE project_id = :project AND state = 'TO_MAP' LIMIT 1"),
    ActionKind.CHECK: text("""
        SELECT 1 FROM tasks_to_check
        WHERE project_id = :project AND (mapper_id = :not_mapped_by) IS NOT TRUE LIMIT 1
    """),
}


async def perform(db: Database, user: User, project: int, requests: Sequence[Request], key: str | None) -> list[Change]:
    """Appends an action for every request, or for none."""
    numbers = _checked_numbers(requests)
    retry = Retry.of(user.id, key, project, requests)
    for _ in range(_MAX_ATTEMPTS):
        situation = await read_situation(db, user.id, project, numbers, key)
        if situation.earlier:
            fingerprint, positions = situation.earlier
            retry.require_same(fingerprint)
            first, last = positions
            return _changes(await db.value(_CHANGES, project=project, first=first, last=last))
        rules.admit(requests[0].kind, situation.standing)
        named = (task for task in situation.tasks.values() if rules.is_overdue(task, situation.standing.now))
        if overdue := {*named, *situation.overdue}:
            await expire_locks(db, overdue)
            continue
        arguments = {
            "project": project,
            "revision": situation.revision,
            "user": user.id,
            "key": key,
            "fingerprint": retry.fingerprint,
        }
        if numbers:
            changes = await _append(db, requests, situation, arguments)
        else:
            changes = await _pick(db, requests[0].kind, situation, arguments)
        if changes:
            return changes
    raise DatabaseUnavailable("Too many others are changing these tasks. Try again shortly.")


async def expire_locks(db: Runner, overdue: Iterable[Task]) -> int:
    """Each project commits on its own, and is passed over if one of its tasks has moved on meanwhile."""
    by_project = defaultdict(list)
    for task in sorted(overdue, key=lambda task: task.id):
        by_project[task.project].append(rules.expire(task))
    expired = 0
    for project, steps in by_project.items():
        as_server = {"revision": None, "user": None, "key": None, "fingerprint": None}
        expired += len(await db.call(_APPEND, project=project, steps=_json(steps), **as_server) or ())
    return expired


async def _append(
    db: Database, requests: Sequence[Request], situation: Situation, arguments: dict[str, Any]
) -> list[Change]:
    steps = []
    for request in requests:
        if request.task not in situation.tasks:
            raise Refusal(ErrorCode.NOT_FOUND, f"There is no task {request.task}.", "task", request.task)
        task = situation.tasks[request.task]
        steps.append(rules.decide(request, task, situation.standing, lapsed=task.number in situation.lapsed))
    if steps[0].kind is not ActionKind.SPLIT:
        return _changes(await db.call(_APPEND, steps=_json(steps), **arguments))
    pieces = await cut_task(db, task)
    async with db.transaction() as transaction:
        changes = _changes(await transaction.call(_APPEND, steps=_json(steps), **arguments))
        if changes:
            await insert_pieces(transaction, changes[0], pieces)
        return changes


async def _pick(db: Database, kind: ActionKind, situation: Situation, arguments: dict[str, Any]) -> list[Change]:
    who = situation.standing
    step = rules.decide_pick(kind, who)
    arguments["not_mapped_by"] = None if who.allow_self_checking else who.user
    if changes := _changes(await db.call(_PICK, steps=_json(step), **arguments)):
        return changes
    if await db.value(_AVAILABLE[kind], **arguments):
        # It was passed over because someone is taking it, who may yet fail.
        await asyncio.sleep(_PICK_PAUSE_SECONDS)
        return []
    # A twin of this request may have taken the last task.
    again = await read_situation(db, who.user, arguments["project"], [], arguments["key"])
    if again.earlier or again.overdue or again.standing.holds_lock:
        return []
    wanted = "to map" if kind is ActionKind.MAP else "for you to check"
    raise Refusal(ErrorCode.NO_TASK_AVAILABLE, f"There is no task {wanted} right now.")


def _checked_numbers(requests: Sequence[Request]) -> list[int]:
    if not requests:
        raise Refusal(ErrorCode.INVALID_INPUT, "Name at least one task.", "tasks")
    if len(requests) > rules.MAX_BATCH:
        raise Refusal(ErrorCode.TOO_LARGE, f"A batch holds at most {rules.MAX_BATCH} tasks.", "tasks")
    numbers: list[int] = []
    for request in requests:
        if request.text is not None:
            checked_text(request.text, "text", MAX_COMMENT, required=request.kind is ActionKind.COMMENT)
        if request.task in numbers:
            raise Refusal(ErrorCode.INVALID_INPUT, f"Task {request.task} is named twice.", "tasks", request.task)
        if request.task is not None:
            numbers.append(request.task)
    return numbers


def _json(steps: Step | list[Step]) -> str:
    return orjson.dumps(steps).decode()


def _changes(rows: list[Any] | None) -> list[Change]:
    return [Change(action_from(action, text), task_from(head)) for action, text, head in rows or ()]
