from geoalchemy2 import Geometry
from sqlalchemy import ARRAY, BigInteger, Column, Double, Integer, Table, Text

from db.core.engine import metadata

locations = Table(
    "locations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text),
    Column("kind", Text),
    Column("search_text", Text),
    Column("boundary", Geometry("MULTIPOLYGON", 4326)),
    Column("bbox", ARRAY(Double)),
    Column("revision", Integer),
)

task_locations = Table(
    "task_locations",
    metadata,
    Column("project_id", Integer),
    Column("location_id", Integer, primary_key=True),
    Column("task_id", BigInteger, primary_key=True),
)

location_marks = Table(
    "location_marks",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("location_id", Integer, primary_key=True),
    Column("revision", Integer),
    Column("tasks", Integer),
)

location_counts = Table(
    "location_counts",
    metadata,
    Column("project_id", Integer, primary_key=True),
    Column("location_id", Integer, primary_key=True),
    Column("revision", Integer),
    Column("tasks", Integer),
    Column("position", Integer),
    Column("to_map", Integer),
    Column("to_check", Integer),
    Column("done", Integer),
    Column("unmappable", Integer),
)
