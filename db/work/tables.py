from sqlalchemy import BigInteger, Boolean, Column, DateTime, Double, Integer, Table, Text, Uuid
from sqlalchemy.dialects.postgresql import JSONB

from db.core.engine import metadata

work_queue = Table(
    "work_queue",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("task", Text),
    Column("entity", Text),
    Column("record_id", BigInteger),
    Column("params", JSONB(none_as_null=True)),
    Column("cost_estimate", Integer),
    Column("priority", Integer),
    Column("created_on", DateTime(timezone=True)),
    Column("attempts", Integer),
    Column("not_before", DateTime(timezone=True)),
    Column("claim", Uuid),
    Column("error", Text),
    Column("failed", Boolean),
)

module_slots = Table(
    "module_slots",
    metadata,
    Column("module", Text, primary_key=True),
    Column("served_at", DateTime(timezone=True)),
    Column("claim", Uuid),
    Column("lease_until", DateTime(timezone=True)),
)

module_runs = Table(
    "module_runs",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("module", Text),
    Column("started_at", DateTime(timezone=True)),
    Column("seconds", Double),
    Column("count", Integer),
    Column("error", Text),
)

sweep_positions = Table(
    "sweep_positions",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("sweep", Text, primary_key=True),
    Column("position", Integer),
)
