"""A manager's changes to many tasks at once. They earn and take no credit.

Each is one query for the tasks that it moves, which serves both to make the change and to count it beforehand.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from sqlalchemy import text

from db.access.rights import require_managing
from db.accounts.retries import Retry, enum_value
from db.accounts.users import User
from db.core.engine import Database, Runner, Transaction
from db.mapping.kinds import ActionKind
from db.projects.manage import managing


class BulkChange(StrEnum):
    MAPPED = "MAPPED"
    GOOD = "GOOD"
    BAD = "BAD"
    RESET = "RESET"


@dataclass(frozen=True, slots=True)
class Moves:
    project: int
    kind: ActionKind
    query: str
    """Gives each task's number, position and target state. It may use `:project` and the parameters."""
    bulk: str | None = None
    """For a SET_STATE, the change that it is part of."""
    parameters: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Effect:
    changed: int
    locks_ended: int


_LIVE_TASKS = "is_task_of(task_id, :project) AND is_in_work(state)"

_MOVES = {
    BulkChange.MAPPED: ("resting_state = 'TO_MAP'", "TO_CHECK"),
    BulkChange.GOOD: ("resting_state = 'TO_CHECK'", "DONE"),
    BulkChange.BAD: ("resting_state IN ('TO_CHECK', 'DONE')", "TO_MAP"),
    BulkChange.RESET: ("(state <> 'TO_MAP' OR outcome_kind = 'BAD')", "TO_MAP"),
}


async def change_all_tasks(
    db: Database, manager: User, project: int, change: BulkChange, *, key: str | None = None
) -> int:
    """The number of tasks that changed. Their locks end."""
    retry = Retry.of(manager.id, key, "all", project, enum_value("BulkChange", change))
    async with managing(db, manager, project) as transaction:
        if earlier := await retry.earlier_result(transaction):
            return earlier[0]
        count = await write_moves(transaction, manager, _moves(project, change))
        await retry.remember(transaction, [count])
        return count


async def preview_change(db: Database, manager: User, project: int, change: BulkChange) -> Effect:
    await require_changeable(db, manager, project)
    return await count_moves(db, _moves(project, change))


def _moves(project: int, change: BulkChange) -> Moves:
    chosen, target = _MOVES[change]
    query = f"SELECT number, position, '{target}' AS target FROM task_heads WHERE {_LIVE_TASKS} AND {chosen}"
    return Moves(project, ActionKind.SET_STATE, query, change)


async def require_changeable(db: Runner, manager: User, project: int) -> None:
    """Refuses as `managing` does, without holding the project."""
    (await require_managing(db, manager, project)).require_not_archived(with_advice=True)


async def write_moves(transaction: Transaction, manager: User, moves: Moves) -> int:
    """Gives how many they were. The caller has the project to itself."""
    statement = text(f"""
        SELECT count(*), write_steps(:project, array_agg(
            ROW(:manager, number, '{moves.kind}', CAST(target AS task_state), position, NULL, NULL, NULL, NULL)::step
            ORDER BY number
        ), :bulk)
        FROM ({moves.query}) moves HAVING count(*) > 0
    """)
    values = {"project": moves.project, "manager": manager.id, "bulk": moves.bulk, **moves.parameters}
    return int(await transaction.value(statement, **values) or 0)


async def count_moves(db: Runner, moves: Moves) -> Effect:
    statement = text(f"""
        SELECT count(*), count(*) FILTER (WHERE number IN (
            SELECT number FROM task_heads WHERE expires_at > now() AND project_id + 0 = :project
        ))
        FROM ({moves.query}) moves
    """)
    return Effect(*await db.one(statement, project=moves.project, **moves.parameters))
