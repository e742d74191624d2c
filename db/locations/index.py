"""Writing the index of tasks in locations.

Tasks never change and are numbered in commit order, so one mark for each project and location says what is
indexed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import delete, text

from db.core.engine import Database, Transaction, among
from db.core.locks import Lock, hold, share_project
from db.core.task_ids import project_of, task_id
from db.locations.tables import location_counts, location_marks, task_locations

PROJECTS_AT_ONCE = 20
"""One transaction's work for a location, so that a large one keeps no manager waiting for long."""

_BEHIND = text("SELECT DISTINCT project_id FROM location_pairs WHERE indexed < tasks ORDER BY project_id")
_REACHED = text(f"""
    SELECT DISTINCT project_id FROM location_pairs
    WHERE location_id = ANY (CAST(:locations AS integer[])) AND project_id > :after
    ORDER BY project_id LIMIT {PROJECTS_AT_ONCE}
""")
_PAIRS = text("SELECT location_id, revision, indexed, tasks FROM location_pairs WHERE project_id = :project")
_CLEAR = text("""
    DELETE FROM task_locations WHERE project_id = :project AND location_id = ANY (CAST(:locations AS integer[]))
      AND task_id BETWEEN task_id(:project, :first) AND task_id(:project, :last)
""")
_FILL = text("""
    INSERT INTO task_locations SELECT * FROM locate_tasks(:project, :first, :last, CAST(:locations AS integer[]))
""")
_MARK = text("""
    INSERT INTO location_marks
    SELECT :project, *, :tasks FROM unnest(CAST(:locations AS integer[]), CAST(:revisions AS integer[]))
    ON CONFLICT (project_id, location_id) DO UPDATE SET revision = excluded.revision, tasks = excluded.tasks
""")


async def catch_up(db: Database) -> int:
    """Gives the number of projects that were behind. One project's failure stops no other."""
    behind, failures = await db.values(_BEHIND), []
    for project in behind:
        try:
            async with db.transaction() as transaction:
                await _hold(transaction, project)
                await _advance(transaction, project)
        except Exception as error:
            error.add_note(f"While indexing project {project}.")
            failures.append(error)
    if failures:
        raise failures[0]
    return len(behind)


async def index_projects(transaction: Transaction, projects: Iterable[int]) -> None:
    for project in sorted(set(_possible(projects))):
        await _hold(transaction, project)
        await rebuild_project(transaction, project)


async def index_tasks(transaction: Transaction, tasks: Iterable[int]) -> None:
    numbers = defaultdict(set)
    for task in tasks:
        numbers[project_of(task)].add(task - task_id(project_of(task), 0))
    for project in sorted(_possible(numbers)):
        await _hold(transaction, project)
        await _advance(transaction, project, again=sorted(_possible(numbers[project])))


async def index_locations(transaction: Transaction, ids: Iterable[int], after: int, *, remove: bool) -> int | None:
    """Covers some of the projects numbered above `after`. Gives the last of them if more may follow."""
    locations = _possible(ids)
    await hold(transaction, Lock.LOCATION_INDEX)
    projects: list[int] = await transaction.values(_REACHED, locations=locations, after=after)
    for project in projects:
        await share_project(transaction, project)
        await _forget(transaction, project, locations)
        if not remove:
            await _advance(transaction, project)
    return projects[-1] if len(projects) == PROJECTS_AT_ONCE else None


async def rebuild_project(transaction: Transaction, project: int) -> None:
    """The caller keeps other writers out of the project."""
    for table in (task_locations, location_marks):
        await transaction.run(delete(table).filter_by(project_id=project))
    await _advance(transaction, project)


async def _hold(transaction: Transaction, project: int) -> None:
    await hold(transaction, Lock.LOCATION_INDEX)
    await share_project(transaction, project)


async def _advance(transaction: Transaction, project: int, again: Sequence[int] = ()) -> None:
    """Indexes what the project's marks leave open, and the tasks numbered in `again`."""
    # Revisions are read before boundaries, so a mark may claim too little, but never too much.
    groups: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    gone = []
    for location, revision, indexed, tasks in await transaction.rows(_PAIRS, project=project):
        if revision is None:
            gone.append(location)
        else:
            groups[indexed, tasks][location] = revision
    if gone:
        await _forget(transaction, project, gone)
    for (indexed, tasks), revisions in groups.items():
        where = {"project": project, "locations": list(revisions)}
        stretches = _runs(number for number in again if number <= indexed)
        if indexed < tasks:
            stretches.append((indexed + 1, tasks))
            await transaction.run(_MARK, revisions=list(revisions.values()), tasks=tasks, **where)
        for first, last in stretches:
            cleared = await transaction.run(_CLEAR, first=first, last=last, **where)
            if await transaction.run(_FILL, first=first, last=last, **where) != cleared and first <= indexed:
                # The index was damaged, and so is what was counted from it.
                await transaction.run(delete(location_counts).filter_by(project_id=project))


async def _forget(transaction: Transaction, project: int, locations: Sequence[int]) -> None:
    for table in (task_locations, location_marks):
        await transaction.run(delete(table).filter_by(project_id=project).where(among(table.c.location_id, locations)))


def _runs(ascending: Iterable[int]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for number in ascending:
        runs.append((runs.pop()[0] if runs and runs[-1][1] == number - 1 else number, number))
    return runs


def _possible(numbers: Iterable[int]) -> list[int]:
    """A queue row can name any bigint."""
    return [number for number in numbers if 0 < number < 2**31]
