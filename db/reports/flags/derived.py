"""The flags that the rules give for the log up to the sweep's position. Dismissals are not derived."""

from sqlalchemy import delete, select

from db.core.derived import Derived, Difference
from db.core.engine import Transaction
from db.reports.flags.raising import SWEEP, expected_flags, raise_flags
from db.reports.flags.tables import flags
from db.work.sweeps import STRETCH_ACTIONS, Stretch, sweep_position

_EXAMPLES = 3


class _Flags(Derived):
    """The rules are Python, so no query gives the expected rows."""

    async def difference(self, transaction: Transaction, project: int) -> Difference | None:
        stretches = await _swept(transaction, project)
        in_project = select(flags).filter_by(project_id=project)
        end = stretches[-1].through if stretches else 0
        strays = await transaction.rows(in_project.where(~flags.c.position.between(1, end)))
        wrong = [self._describe(row._asdict(), None) for row in strays]
        for stretch in stretches:
            rows = await transaction.rows(
                in_project.where(flags.c.position.between(stretch.after + 1, stretch.through))
            )
            stored = {(row.position, row.rule): row._asdict() for row in rows}
            expected = {(row["position"], row["rule"]): row for row in await expected_flags(transaction, stretch)}
            pairs = ((stored.get(key), expected.get(key)) for key in sorted(stored.keys() | expected.keys()))
            wrong += [self._describe(has, should) for has, should in pairs if has != should]
        return Difference(project, flags.name, len(wrong), wrong[:_EXAMPLES]) if wrong else None

    async def rebuild(self, transaction: Transaction, project: int) -> None:
        """The caller holds the project, which keeps the sweep out."""
        await transaction.run(delete(flags).filter_by(project_id=project))
        for stretch in await _swept(transaction, project):
            await raise_flags(transaction, stretch)


async def _swept(transaction: Transaction, project: int) -> list[Stretch]:
    end = await sweep_position(transaction, SWEEP, project)
    return [Stretch(project, after, min(end, after + STRETCH_ACTIONS)) for after in range(0, end, STRETCH_ACTIONS)]


DERIVED: list[Derived] = [_Flags(flags, expected="")]
