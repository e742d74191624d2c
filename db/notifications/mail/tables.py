from sqlalchemy import Boolean, Column, DateTime, Integer, LargeBinary, Table, Text, Uuid

from db.core.engine import metadata

mail_addresses = Table(
    "mail_addresses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("user_id", Integer),
    Column("address", Text),
    Column("confirmed", Boolean),
    Column("link_wanted", Boolean),
    Column("link_digest", LargeBinary),
    Column("link_expires_at", DateTime(timezone=True)),
    Column("refusals", Integer),
    Column("not_before", DateTime(timezone=True)),
)

mail_requests = Table(
    "mail_requests",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("user_id", Integer),
    Column("inbox_digest", LargeBinary),
    Column("at", DateTime(timezone=True)),
)

mail_unsubscribe_keys = Table(
    "mail_unsubscribe_keys",
    metadata,
    Column("user_id", Integer, primary_key=True),
    Column("address_digest", LargeBinary, primary_key=True),
    Column("key", Uuid),
)

mail_frequencies = Table(
    "mail_frequencies",
    metadata,
    Column("user_id", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("frequency", Text),
)

mail_outbox = Table(
    "mail_outbox",
    metadata,
    Column("notification_id", Integer, primary_key=True),
    Column("address_id", Integer),
    Column("kind", Text),
    Column("queued_at", DateTime(timezone=True)),
)
