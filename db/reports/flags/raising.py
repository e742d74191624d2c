"""Running the rules over a stretch of a project's log."""

from bisect import bisect_right
from typing import Any

from sqlalchemy import bindparam, text
from sqlalchemy.dialects.postgresql import JSONB

from db.core.engine import Runner, Transaction
from db.reports.flags.facts import read_facts
from db.reports.flags.rules import RULES
from db.reports.flags.settings import settings_during
from db.work.sweeps import Stretch

SWEEP = "data_cleaner"

_INSERT = text("INSERT INTO flags SELECT * FROM jsonb_populate_recordset(NULL::flags, :rows)").bindparams(
    bindparam("rows", type_=JSONB)
)


async def expected_flags(db: Runner, stretch: Stretch) -> list[dict[str, Any]]:
    """Rows of the table `flags`."""
    judged = await read_facts(db, stretch)
    if not judged:
        return []
    rows = []
    for settings in await settings_during(db, stretch):
        starts = [setting.from_position for setting in settings]
        for facts in judged:
            setting = settings[bisect_right(starts, facts.position) - 1]
            if setting.enabled and (amount := RULES[setting.rule].check(facts, setting.threshold)) is not None:
                parameters = {"amount": amount, "threshold": setting.threshold}
                key = {"project_id": stretch.project, "position": facts.position, "rule": setting.rule.value}
                rows.append(key | {"task_id": facts.task_id, "mapper_id": facts.mapper, "parameters": parameters})
    return rows


async def raise_flags(transaction: Transaction, stretch: Stretch) -> int:
    rows = await expected_flags(transaction, stretch)
    return await transaction.run(_INSERT, rows=rows) if rows else 0
