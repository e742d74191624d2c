from sqlalchemy import Column, DateTime, Integer, Table, Text

from db.core.engine import metadata

team_messages = Table(
    "team_messages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("team_id", Integer),
    Column("sender_id", Integer),
    Column("subject", Text),
    Column("body", Text),
    Column("sent_at", DateTime(timezone=True)),
)
