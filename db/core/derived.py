"""A table that holds, for speed, what a query could compute."""

from dataclasses import dataclass

from sqlalchemy import Table, text

from db.core.engine import Transaction

_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Difference:
    project: int
    table: str
    count: int
    examples: list[str]


@dataclass(frozen=True, slots=True)
class Derived:
    table: Table
    expected: str
    """A query for the rows of `:project`, with the table's columns in their order."""
    scope: str = "project_id = :project"
    """The condition on the table's rows that belong to `:project`."""

    async def difference(self, transaction: Transaction, project: int) -> Difference | None:
        key = ", ".join(column.name for column in self.table.primary_key)
        rows = await transaction.rows(
            text(f"""
                WITH expected ({self._columns}) AS ({self.expected}),
                     stored AS (SELECT {self._columns} FROM {self.table.name} WHERE {self.scope})
                SELECT count(*) OVER (), to_jsonb(stored), to_jsonb(expected)
                FROM stored FULL JOIN expected USING ({key})
                WHERE ROW(stored.*) IS DISTINCT FROM ROW(expected.*) ORDER BY {key} LIMIT {_EXAMPLES}
            """),
            project=project,
        )
        if not rows:
            return None
        return Difference(project, self.table.name, rows[0][0], [self._describe(*row[1:]) for row in rows])

    async def rebuild(self, transaction: Transaction, project: int) -> None:
        await transaction.run(text(f"DELETE FROM {self.table.name} WHERE {self.scope}"), project=project)
        await transaction.run(text(f"INSERT INTO {self.table.name} ({self._columns}) {self.expected}"), project=project)

    @property
    def _columns(self) -> str:
        return ", ".join(column.name for column in self.table.columns)

    def _describe(self, stored: dict[str, object] | None, expected: dict[str, object] | None) -> str:
        row = expected or stored or {}
        name = ", ".join(f"{column.name} {row[column.name]}" for column in self.table.primary_key)
        if stored is None or expected is None:
            return f"{name}: {'missing' if stored is None else 'should not exist'}"
        wrong = (f"{k} is {stored[k]}, should be {v}" for k, v in expected.items() if stored[k] != v)
        return f"{name}: {'; '.join(wrong)}"
