from sqlalchemy import Column, Integer, Table

from db.core.engine import metadata

favourites = Table(
    "favourites",
    metadata,
    Column("user_id", Integer, primary_key=True),
    Column("project_id", Integer, primary_key=True),
)
