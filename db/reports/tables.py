from sqlalchemy import BigInteger, Column, Date, DateTime, Integer, Table, Text

from db.core.engine import metadata

task_reports = Table(
    "task_reports",
    metadata,
    Column("task_id", BigInteger, primary_key=True),
    Column("project_id", Integer),
    Column("rounds", Integer),
    Column("mappers", Integer),
    Column("bad_verdicts", Integer),
    Column("mapping_ms", BigInteger),
    Column("checking_ms", BigInteger),
)

user_reports = Table(
    "user_reports",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("user_id", Integer, primary_key=True),
    Column("mapped", Integer),
    Column("checked", Integer),
    Column("sent_back", Integer),
    Column("mapping_ms", BigInteger),
    Column("checking_ms", BigInteger),
    Column("counted_until", DateTime(timezone=True)),
)

day_reports = Table(
    "day_reports",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("to_map", Integer),
    Column("to_check", Integer),
    Column("done", Integer),
    Column("unmappable", Integer),
)

report_removals = Table(
    "report_removals",
    metadata,
    Column("entity", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    Column("project_id", Integer),
)

statistics_opt_outs = Table("statistics_opt_outs", metadata, Column("user_id", Integer, primary_key=True))

approved_work = Table(
    "approved_work",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("user_id", Integer, primary_key=True),
    Column("tasks", Integer),
)
