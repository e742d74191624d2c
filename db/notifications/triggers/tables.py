from sqlalchemy import ARRAY, Boolean, Column, DateTime, Integer, Table, Text

from db.core.engine import metadata

triggers = Table(
    "triggers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project_id", Integer),
    Column("owner_id", Integer),
    Column("name", Text),
    Column("shared", Boolean),
    Column("kinds", ARRAY(Text)),
    Column("by_id", Integer),
    Column("location_id", Integer),
    Column("measure", Text),
    Column("percent", Integer),
    Column("after_position", Integer),
    Column("counted", Integer),
    Column("mappable", Integer),
    Column("fired", Boolean),
    Column("created_at", DateTime(timezone=True)),
)

trigger_subscriptions = Table(
    "trigger_subscriptions",
    metadata,
    Column("trigger_id", Integer, primary_key=True),
    Column("user_id", Integer, primary_key=True),
    Column("after_position", Integer),
)
