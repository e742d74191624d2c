from sqlalchemy import Boolean, Column, DateTime, Integer, Table, Text

from db.core.engine import metadata

organisations = Table(
    "organisations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("slug", Text),
    Column("name", Text),
    Column("description", Text),
    Column("url", Text),
)

organisation_managers = Table(
    "organisation_managers",
    metadata,
    Column("organisation_id", Integer, primary_key=True),
    Column("user_id", Integer, primary_key=True),
)

teams = Table(
    "teams",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("organisation_id", Integer),
    Column("name", Text),
    Column("description", Text),
    Column("joining", Text),
    Column("private", Boolean),
)

team_members = Table(
    "team_members",
    metadata,
    Column("team_id", Integer, primary_key=True),
    Column("user_id", Integer, primary_key=True),
    Column("status", Text),
    Column("manager", Boolean),
    Column("since", DateTime(timezone=True)),
    Column("read_through", Integer),
)

team_roles = Table(
    "team_roles",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("team_id", Integer, primary_key=True),
    Column("role", Text),
)

licences = Table(
    "licences",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text),
    Column("text", Text),
    Column("version", Integer),
)

licence_acceptances = Table(
    "licence_acceptances",
    metadata,
    Column("user_id", Integer, primary_key=True),
    Column("licence_id", Integer, primary_key=True),
    Column("accepted_at", DateTime(timezone=True)),
)
