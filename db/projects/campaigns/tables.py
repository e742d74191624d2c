from sqlalchemy import Column, Integer, Table, Text

from db.core.engine import metadata

campaigns = Table(
    "campaigns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("slug", Text),
    Column("name", Text),
    Column("description", Text),
    Column("created_by", Integer),
)

campaign_projects = Table(
    "campaign_projects",
    metadata,
    Column("campaign_id", Integer, primary_key=True),
    Column("project_id", Integer, primary_key=True),
)
