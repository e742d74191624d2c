"""Reading what is new for a user in each of their projects, without counting messages or posts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select, text

from db.access.rights import ProjectStatus
from db.core.engine import AnyRow, Database, Runner, among
from db.core.locks import hold_counts
from db.core.prepared import prepared_once
from db.projects.tables import members
from db.synoptic.counts import fill_rows

_ROWS = prepared_once(text("SELECT * FROM summary_rows(CAST(:users AS integer[]))"))


@dataclass(frozen=True, slots=True)
class SummaryRow:
    project: int
    name: str
    status: ProjectStatus
    due_at: datetime | None
    new_messages: int | None
    new_posts: int | None
    new_notifications: int
    tasks_sent_back: int
    tasks_to_check: int
    place: int | None
    hidden_in_summary: bool
    hidden_altogether: bool

    @property
    def hidden(self) -> bool:
        return self.hidden_in_summary or self.hidden_altogether

    @property
    def has_anything_to_show(self) -> bool:
        tools = self.new_messages is not None or self.new_posts is not None
        return tools or self.new_notifications + self.tasks_sent_back + self.tasks_to_check > 0


async def get_summaries(db: Database, users: Sequence[int]) -> dict[int, list[SummaryRow]]:
    """A row for each project that the user is a member of and that is no draft, in no order."""
    while True:
        rows = await db.rows(_ROWS, users=list(users))
        unfilled = defaultdict(list)
        for row in rows:
            if not row.filled:
                unfilled[row.project_id].append(row.user_id)
        if not unfilled:
            break
        for project, waiting in unfilled.items():
            async with db.transaction() as transaction:
                await hold_counts(transaction, [project])
                await fill_rows(transaction, project, waiting)
    summaries: dict[int, list[SummaryRow]] = {user: [] for user in users}
    for row in rows:
        summaries[row.user_id].append(_row(row))
    return summaries


async def members_among(db: Runner, users: Sequence[int], projects: Sequence[int]) -> list[int]:
    query = select(members.c.user_id).where(among(members.c.user_id, users), among(members.c.project_id, projects))
    return await db.values(query.distinct())


def _row(row: AnyRow) -> SummaryRow:
    return SummaryRow(row.project_id, row.name, ProjectStatus(row.status), *row[5:])
