"""Taking tasks out of the work, and bringing them back.

Neither is an outcome. So a task's history and credit stay, and it comes back in the state that they give it.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import text

from db.accounts.retries import Retry
from db.accounts.users import User
from db.core.engine import Database, Runner
from db.core.errors import ErrorCode, Refusal
from db.core.prepared import array_text
from db.core.words import say
from db.mapping.bulk import Effect, Moves, count_moves, require_changeable, write_moves
from db.mapping.kinds import ActionKind
from db.mapping.rules import no_task_named, no_task_of_number
from db.projects.manage import managing

_NAMED = """unnest(CAST(:numbers AS integer[])) named
    LEFT JOIN LATERAL (SELECT * FROM task_heads WHERE task_id = task_id(:project, named) OFFSET 0) head ON true"""
_FIRST_UNFIT = text(f"SELECT named, state FROM {_NAMED} WHERE state IS NULL OR state = 'SPLIT' ORDER BY named LIMIT 1")


@dataclass(frozen=True, slots=True)
class NamedTasksChange:
    """A manager's change to the tasks that they name. Those that are already as wanted are passed over."""

    kind: ActionKind
    query: str

    async def __call__(
        self, db: Database, manager: User, project: int, tasks: Collection[int], *, key: str | None = None
    ) -> int:
        """The number of tasks that changed."""
        numbers = sorted(set(tasks))
        retry = Retry.of(manager.id, key, self.kind.value, project, numbers)
        async with managing(db, manager, project) as transaction:
            if earlier := await retry.earlier_result(transaction):
                return earlier[0]
            count = await write_moves(transaction, manager, await self._moves(transaction, project, numbers))
            await retry.remember(transaction, [count])
            return count

    async def preview(self, db: Database, manager: User, project: int, tasks: Collection[int]) -> Effect:
        await require_changeable(db, manager, project)
        return await count_moves(db, await self._moves(db, project, set(tasks)))

    async def _moves(self, db: Runner, project: int, numbers: Collection[int]) -> Moves:
        if not numbers:
            raise no_task_named()
        named = {"numbers": array_text(numbers)}
        if unfit := await db.row(_FIRST_UNFIT, project=project, **named):
            number, state = unfit
            if state is None:
                raise no_task_of_number(number, "tasks")
            cause = say("name_the_pieces", "Task {task} has been split. Name its pieces instead.", task=number)
            raise Refusal(ErrorCode.WRONG_STATE, cause, "tasks", number)
        return Moves(project, self.kind, self.query, parameters=named)


retire_tasks = NamedTasksChange(
    ActionKind.RETIRE, f"SELECT number, position, 'RETIRED' AS target FROM {_NAMED} WHERE is_in_work(state)"
)
restore_tasks = NamedTasksChange(
    ActionKind.RESTORE,
    f"""SELECT number, position,
               coalesce((SELECT state FROM last_outcome(head.task_id, end_of_time())), 'TO_MAP') AS target
        FROM {_NAMED} WHERE state = 'RETIRED'""",
)
