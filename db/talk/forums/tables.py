from typing import Any

from sqlalchemy import (
    ARRAY,
    Boolean,
    Column,
    DateTime,
    Integer,
    Table,
    Text,
    column,
    literal_column,
    table,
)
from sqlalchemy.dialects.postgresql import INT4MULTIRANGE, TSTZMULTIRANGE

from db.core.engine import metadata


def _board(name: str, *more: Column[Any]) -> Table:
    return Table(
        name,
        metadata,
        Column("id", Integer, primary_key=True),
        Column("project_id", Integer),
        Column("title", Text),
        Column("roles", ARRAY(Text)),
        Column("locked", Boolean),
        Column("moderated", Boolean),
        *more,
    )


forums = _board("forums", Column("public", Boolean))
topics = _board("topics", Column("forum_id", Integer), Column("last_number", Integer))

posts = Table(
    "posts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project_id", Integer),
    Column("topic_id", Integer),
    Column("number", Integer),
    Column("thread", Integer),
    Column("reply_to", Integer),
    Column("author_id", Integer),
    Column("body", Text),
    Column("status", Text),
    Column("shown", TSTZMULTIRANGE),
    Column("created_at", DateTime(timezone=True)),
    Column("edited_at", DateTime(timezone=True)),
    Column("mentions_due", Boolean),
)

topic_reads = Table(
    "topic_reads",
    metadata,
    Column("user_id", Integer, primary_key=True),
    Column("topic_id", Integer, primary_key=True),
    Column("project_id", Integer),
    Column("read", INT4MULTIRANGE),
)

member_posts = table(
    "member_posts",
    *map(column, ("user_id", "project_id", "audience", "forum_id", "topic_id", "post_id", "number", "is_new")),
)


FROM_NOW: Any = literal_column("tstzmultirange(tstzrange(clock_timestamp(), NULL))")
