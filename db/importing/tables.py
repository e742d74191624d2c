from sqlalchemy import Column, DateTime, Integer, Table, Text

from db.core.engine import metadata

imports = Table(
    "imports",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("source", Text),
    Column("source_id", Integer),
    Column("imported_at", DateTime(timezone=True)),
)
