"""Finding out what became of an append whose connection was lost."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select, update

from db.core.engine import AnyRow, Database
from db.core.locks import hold_project
from db.mapping.rules import Step
from db.mapping.tables import action_texts, actions
from db.projects.tables import projects


async def void_decisions(db: Database, project: int, revision: int) -> None:
    """Afterwards, an append that was decided at this revision has either committed or never will."""
    async with db.transaction() as transaction:
        await hold_project(transaction, project)
        await transaction.run(update(projects).filter_by(id=project, revision=revision).values(revision=revision + 1))


async def find_appended(
    db: Database, project: int, actor: int, steps: Sequence[Step], decided_at: datetime
) -> tuple[int, int] | None:
    """The first and the last position of these steps, if the actor has appended them since."""
    text = select(action_texts.c.text).filter_by(project_id=project, position=actions.c.position).scalar_subquery()
    own = select(actions, text.label("text")).filter_by(project_id=project, actor_id=actor)
    since = await db.rows(own.where(actions.c.at >= decided_at).order_by(actions.c.position))
    for start in range(len(since) - len(steps) + 1):
        run = since[start : start + len(steps)]
        if run[-1].position - run[0].position == len(steps) - 1 and all(map(_came_from, run, steps)):
            return run[0].position, run[-1].position
    return None


def _came_from(action: AnyRow, step: Step) -> bool:
    # A pick names no task.
    on_its_task = step.task is None or (action.task_number, action.previous) == (step.task, step.previous)
    return on_its_task and (action.kind, action.text) == (step.kind, step.text)
