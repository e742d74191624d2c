from sqlalchemy import BigInteger, Boolean, Column, DateTime, Integer, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from db.core.engine import metadata

flags = Table(
    "flags",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("rule", Text, primary_key=True),
    Column("task_id", BigInteger),
    Column("mapper_id", Integer),
    Column("parameters", JSONB),
)

flag_dismissals = Table(
    "flag_dismissals",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("rule", Text, primary_key=True),
    Column("dismissed_by", Integer),
    Column("dismissed_at", DateTime(timezone=True)),
)

flag_settings = Table(
    "flag_settings",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("rule", Text, primary_key=True),
    Column("from_position", Integer, primary_key=True),
    Column("enabled", Boolean),
    Column("threshold", Integer),
)
