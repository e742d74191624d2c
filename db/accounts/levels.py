"""How experienced a user is, and what it takes to reach each level."""

from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import ColumnElement, case, or_
from sqlalchemy.dialects.postgresql import insert

from db.accounts.tables import server_facts
from db.core.engine import Runner

MOST_COUNTED = 2**31 - 1


class Level(StrEnum):
    BEGINNER = "BEGINNER"
    INTERMEDIATE = "INTERMEDIATE"
    ADVANCED = "ADVANCED"


class Thresholds(BaseModel):
    """Either count is enough: changesets on OpenStreetMap, or tasks that were approved here."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    intermediate_changesets: int = Field(default=250, ge=1, le=MOST_COUNTED)
    advanced_changesets: int = Field(default=500, ge=1, le=MOST_COUNTED)
    intermediate_tasks: int = Field(default=100, ge=1, le=MOST_COUNTED)
    advanced_tasks: int = Field(default=250, ge=1, le=MOST_COUNTED)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.advanced_changesets < self.intermediate_changesets or self.advanced_tasks < self.intermediate_tasks:
            raise ValueError("the advanced level cannot ask for less than the intermediate one")
        return self

    def of(self, level: Level) -> tuple[int, int]:
        """The changesets, and the approved tasks."""
        return {
            Level.BEGINNER: (0, 0),
            Level.INTERMEDIATE: (self.intermediate_changesets, self.intermediate_tasks),
            Level.ADVANCED: (self.advanced_changesets, self.advanced_tasks),
        }[level]

    def earned(
        self, changesets: ColumnElement[int], tasks: ColumnElement[int], at_least: ColumnElement[str]
    ) -> ColumnElement[str]:
        """The highest level that any of the three gives."""
        return case(
            *(
                (or_(changesets >= self.of(level)[0], tasks >= self.of(level)[1], at_least == level), level.value)
                for level in reversed(Level)
            )
        )


async def remember_thresholds(db: Runner, thresholds: Thresholds) -> None:
    """So that a refusal can name them."""
    value = thresholds.model_dump_json()
    statement = insert(server_facts).values(name="levels", value=value)
    await db.run(statement.on_conflict_do_update(index_elements=["name"], set_={"value": value}))
