from sqlalchemy import ARRAY, Boolean, Column, DateTime, Integer, Table, Text

from db.core.engine import metadata

messages = Table(
    "messages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project_id", Integer),
    Column("sender_id", Integer),
    Column("to_users", ARRAY(Integer)),
    Column("to_roles", ARRAY(Text)),
    Column("to_all", Boolean),
    Column("subject", Text),
    Column("body", Text),
    Column("reply_to", Integer),
    Column("sent_at", DateTime(timezone=True)),
    Column("to_managers", Boolean),
    Column("is_help", Boolean),
)


folders = Table(
    "folders", metadata, Column("id", Integer, primary_key=True), Column("user_id", Integer), Column("name", Text)
)


message_copies = Table(
    "message_copies",
    metadata,
    Column("user_id", Integer, primary_key=True),
    Column("message_id", Integer, primary_key=True),
    Column("project_id", Integer),
    Column("sent", Boolean),
    Column("received", Boolean),
    Column("read", Boolean),
    Column("folder_id", Integer),
    Column("is_help", Boolean),
)
