"""Finding out what became of an append whose connection was lost."""

from collections.abc import Sequence

from sqlalchemy import select, update

from db.core.engine import AnyRow, Database
from db.core.locks import hold_project
from db.core.signals import Signal, signal_soon
from db.mapping.rules import Step
from db.mapping.tables import action_texts, actions, task_heads
from db.projects.tables import projects


async def void_decisions(db: Database, project: int, revision: int) -> None:
    """Afterwards, an append that was decided at this revision has either committed or never will."""
    async with db.transaction() as transaction:
        await hold_project(transaction, project)
        await transaction.run(update(projects).filter_by(id=project, revision=revision).values(revision=revision + 1))
    signal_soon(db, Signal.PROJECT, project)


async def find_appended(
    db: Database, project: int, actor: int, steps: Sequence[Step], after: int
) -> tuple[int, int] | None:
    """The first and the last position of these steps, if the actor has appended them after the position `after`."""
    text = select(action_texts.c.text).filter_by(project_id=project, position=actions.c.position).scalar_subquery()
    lock = select(task_heads.c.lock_position).filter_by(task_id=actions.c.task_id).scalar_subquery()
    own = select(actions, text.label("text"), lock.label("lock")).filter_by(project_id=project, actor_id=actor)
    since = await db.rows(own.where(actions.c.position > after).order_by(actions.c.position))
    for start in range(len(since) - len(steps) + 1):
        run = since[start : start + len(steps)]
        if run[-1].position - run[0].position == len(steps) - 1 and all(map(_came_from, run, steps)):
            return run[0].position, run[-1].position
    return None


def _came_from(action: AnyRow, step: Step) -> bool:
    if step.task is None:
        # `after` may be long ago, and the actor may have taken and ended other locks through other processes since.
        return bool(action.kind == step.kind and action.lock == action.position)
    on_its_task = (action.task_number, action.previous) == (step.task, step.previous)
    return on_its_task and (action.kind, action.text) == (step.kind, step.text)
