"""A summary as the operator's settings and the user's wishes shape it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, ImportString

from db.synoptic.ordering import ORDERINGS, Ordering, SynopticColumn, by_name, ordered
from db.synoptic.summary import SummaryRow


class SynopticSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    messages: bool = True
    forums: bool = True
    on_request: bool = False
    overview: bool = True
    notice: str = "The overview of all projects is turned off. Open a project to see what is new there."
    order: Annotated[ImportString[Ordering], BeforeValidator(lambda name: ORDERINGS.get(name, name))] = by_name


@dataclass(frozen=True, slots=True)
class View:
    settings: SynopticSettings
    project: int | None = None
    columns: Sequence[tuple[SynopticColumn, bool]] = ()
    include_hidden: bool = False

    @property
    def notice(self) -> str | None:
        """Set when there is nothing to read."""
        return None if self.settings.overview or self.project is not None else self.settings.notice

    def rows(self, summary: Sequence[SummaryRow]) -> list[SummaryRow]:
        if self.project is not None:
            chosen = [row for row in summary if row.project == self.project]
        else:
            chosen = [row for row in summary if row.has_anything_to_show and (self.include_hidden or not row.hidden)]
        if not self.settings.messages:
            chosen = [replace(row, new_messages=None) for row in chosen]
        if not self.settings.forums:
            chosen = [replace(row, new_posts=None) for row in chosen]
        return ordered(chosen, self.settings.order, self.columns)
