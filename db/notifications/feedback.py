"""Telling mappers of verdicts, comments and flags, and anyone of a mention in an action's text."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import text

from db.core.engine import AnyRow, Database, Transaction
from db.core.task_ids import task_id
from db.mapping.kinds import ActionKind, Trait, has
from db.notifications.following import sweep_batches
from db.notifications.mentions import people_named
from db.notifications.notifications import Notice, NotificationKind, notify
from db.notifications.wording import some_tasks
from db.reports.flags import raising
from db.work.sweeps import Stretch

_REASONS = 3

_ACTIONS = text("SELECT * FROM actions_to_tell(:project, :after + 1, :through) ORDER BY position")
_FLAGS = text("""
    SELECT f.position, f.mapper_id, f.rule, f.parameters, a.* FROM flags f, LATERAL (
        SELECT at, actor_id, task_number FROM actions WHERE project_id = f.project_id AND position = f.position LIMIT 1
    ) a
    WHERE f.project_id = :project AND f.position > :after AND f.position <= :through AND f.mapper_id IS NOT NULL
    ORDER BY f.position, f.rule
""")


async def tell_of_actions(db: Database) -> int:
    return await sweep_batches(db, "notify_actions", _tell_of_actions)


async def tell_of_flags(db: Database) -> int:
    return await sweep_batches(db, "notify_flags", _tell_of_flags, leader=raising.SWEEP)


async def _tell_of_actions(transaction: Transaction, stretch: Stretch) -> int:
    actions = await transaction.rows(_ACTIONS, project=stretch.project, after=stretch.after, through=stretch.through)
    named = await people_named(transaction, {action.position: action.text for action in actions if action.text})
    batches = defaultdict(list)
    for action in actions:
        for user in {action.mapper_id, *named.get(action.position, ())} - {None}:
            batches[user, action.at, action.actor_id].append(action)
    notices = [
        _of_actions(stretch.project, user, batch, [each for each in batch if user in named.get(each.position, ())])
        for (user, *_), batch in batches.items()
    ]
    return await notify(transaction, stretch.project, notices)


def _of_actions(project: int, user: int, batch: Sequence[AnyRow], mentions: Sequence[AnyRow]) -> Notice:
    on_own_work = defaultdict(list)
    for action in batch:
        if action.mapper_id == user:
            on_own_work[action.kind].append(action.task_number)
    facts = {
        "actions": [
            {"kind": kind, "tasks": some_tasks(on_own_work[kind])} for kind in ActionKind if kind in on_own_work
        ],
        "mentions": some_tasks(each.task_number for each in mentions) if mentions else None,
        "reached": [],
    }
    if any(has(kind, Trait.VERDICT) for kind in on_own_work):
        kind = NotificationKind.VERDICT
    else:
        kind = NotificationKind.MENTION if mentions else NotificationKind.COMMENT
    first = batch[0]
    task = task_id(project, first.task_number)
    return Notice(user, kind, f"action {first.position}", "acted", facts, first.actor_id, task, first.position)


async def _tell_of_flags(transaction: Transaction, stretch: Stretch) -> int:
    batches = defaultdict(list)
    for flag in await transaction.rows(_FLAGS, project=stretch.project, after=stretch.after, through=stretch.through):
        batches[flag.mapper_id, flag.at, flag.actor_id].append(flag)
    return await notify(transaction, stretch.project, [_of_flags(stretch.project, each) for each in batches.values()])


def _of_flags(project: int, flags: Sequence[AnyRow]) -> Notice:
    """It has no actor: the server raised them, also where they are about the mapper's own FINISH."""
    first = flags[0]
    distinct = {(flag.rule, *flag.parameters.values()): flag for flag in flags}.values()
    reasons = [{"rule": flag.rule, "parameters": flag.parameters} for flag in distinct]
    facts = {
        "tasks": some_tasks(flag.task_number for flag in flags),
        "reasons": reasons if len(reasons) <= _REASONS else [],
    }
    task, source = task_id(project, first.task_number), f"flag {first.position}"
    return Notice(first.mapper_id, NotificationKind.FLAG, source, "flagged", facts, None, task, first.position)
