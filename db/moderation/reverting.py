"""Taking back all that one user did to a project's tasks.

The log keeps their actions. They are struck, which makes them count for nothing: see db/mapping/standing.sql.
"""

from sqlalchemy import text

from db.accounts.retries import Retry
from db.accounts.users import User, get_users, no_such_user
from db.core.engine import Database, Transaction
from db.core.prepared import array_text
from db.mapping.bulk import set_states
from db.notifications.feedback import tell_again
from db.projects.manage import managing
from db.reports.approvals import changing_approvals
from db.reports.building import changing_credit
from db.reports.flags.raising import raise_flags_again

_TASKS = "CAST(:tasks AS bigint[])"
_TOUCHED = text("SELECT tasks_to_revert(:project, :user)")
_STRIKE = text(f"SELECT strike_user(:project, :user, {_TASKS})")
_MOVES = f"SELECT * FROM moves_after_striking(:user, {_TASKS})"
_REFRESH = text(f"SELECT refresh_outcomes({_TASKS})")


async def revert_user(db: Database, manager: User, project: int, user: int, *, key: str | None = None) -> int:
    """Gives the number of tasks that got a SET_STATE."""
    if not await get_users(db, [user]):
        raise no_such_user()
    retry = Retry.of(manager.id, key, "revert", project, user)
    async with managing(db, manager, project) as transaction:
        if earlier := await retry.earlier_result(transaction):
            return earlier[0]
        count = await _revert(transaction, manager, project, user)
        await retry.remember(transaction, [count])
        return count


async def _revert(transaction: Transaction, manager: User, project: int, user: int) -> int:
    touched = await transaction.value(_TOUCHED, project=project, user=user)
    tasks = array_text(touched)
    async with changing_credit(transaction, project, touched), changing_approvals(transaction, project, touched):
        affected = await transaction.value(_STRIKE, project=project, user=user, tasks=tasks)
    count = await set_states(transaction, manager, project, _MOVES, "REVERT", user=user, tasks=tasks)
    await transaction.run(_REFRESH, tasks=tasks)
    await raise_flags_again(transaction, project, touched)
    await tell_again(transaction, project, affected)
    return count
