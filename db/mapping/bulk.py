"""A manager's changes to many tasks at once. They are SET_STATE actions, which earn and take no credit."""

from enum import StrEnum

from sqlalchemy import text

from db.accounts.retries import Retry, enum_value
from db.accounts.users import User, get_users, no_such_user
from db.core.engine import Database
from db.projects.manage import managing


class BulkChange(StrEnum):
    MAPPED = "MAPPED"
    GOOD = "GOOD"
    BAD = "BAD"
    RESET = "RESET"


_LIVE_TASKS = "task_id BETWEEN task_id(:project, 1) AND task_id(:project, 2147483647) AND state <> 'SPLIT'"

_MOVES = {
    BulkChange.MAPPED: ("resting_state = 'TO_MAP'", "TO_CHECK"),
    BulkChange.GOOD: ("resting_state = 'TO_CHECK'", "DONE"),
    BulkChange.BAD: ("resting_state IN ('TO_CHECK', 'DONE')", "TO_MAP"),
    BulkChange.RESET: ("(state <> 'TO_MAP' OR outcome_kind = 'BAD')", "TO_MAP"),
}

_RESTS_ON_USER = "(SELECT mapper_id = :user FROM task_mapper(h.task_id, {0}))"

# What the user mapped has to be mapped again. Elsewhere the last word of anyone else holds once more,
# also where the user undid it, unless that word was about the user's own mapping.
_REVERTED = f"""
    SELECT number, position, target FROM task_heads h, LATERAL (
        SELECT CASE WHEN {_RESTS_ON_USER.format("h.position")} THEN 'TO_MAP' ELSE coalesce((
            SELECT CASE WHEN {_RESTS_ON_USER.format("o.position")} THEN 'TO_MAP' ELSE state END
            FROM actions o
            WHERE is_outcome(kind) AND task_id = h.task_id AND actor_id IS DISTINCT FROM :user AND NOT EXISTS (
                SELECT FROM actions u WHERE u.task_id = o.task_id AND undoes = o.position AND actor_id <> :user
            )
            ORDER BY position DESC LIMIT 1
        ), 'TO_MAP') END AS target OFFSET 0
    ) reverted
    WHERE {_LIVE_TASKS}
      -- A GOOD on an unmappable task changed no state, but keeps other checkers away.
      AND (target <> resting_state OR holder_id = :user OR outcome_kind = 'GOOD' AND outcome_by = :user)
      AND task_id IN (SELECT task_id FROM actions WHERE actor_id = :user AND project_id = :project)
"""


async def change_all_tasks(
    db: Database, manager: User, project: int, change: BulkChange, *, key: str | None = None
) -> int:
    """The number of tasks that changed. Their locks end."""
    chosen, target = _MOVES[change]
    moves = f"SELECT number, position, '{target}' AS target FROM task_heads WHERE {_LIVE_TASKS} AND {chosen}"
    retry = Retry.of(manager.id, key, "all", project, enum_value("BulkChange", change))
    return await _set_states(db, manager, project, moves, change, retry)


async def revert_user(db: Database, manager: User, project: int, user: int, *, key: str | None = None) -> int:
    """Takes back all that one user did to a project's tasks. Gives the number of tasks that changed."""
    if not await get_users(db, [user]):
        raise no_such_user()
    retry = Retry.of(manager.id, key, "revert", project, user)
    return await _set_states(db, manager, project, _REVERTED, "REVERT", retry, user=user)


async def _set_states(
    db: Database, manager: User, project: int, moves: str, bulk: str, retry: Retry, **params: int
) -> int:
    statement = text(f"""
        SELECT count(*), write_steps(:project, array_agg(
            ROW(:manager, number, 'SET_STATE', CAST(target AS task_state), position, NULL, NULL, NULL, NULL)::step
            ORDER BY number
        ), :bulk)
        FROM ({moves}) moves HAVING count(*) > 0
    """)
    async with managing(db, manager, project) as transaction:
        if earlier := await retry.earlier_result(transaction):
            return earlier[0]
        count = int(await transaction.value(statement, project=project, manager=manager.id, bulk=bulk, **params) or 0)
        await retry.remember(transaction, [count])
        return count
