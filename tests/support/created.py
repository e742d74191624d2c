"""Queries for what creating a project has written."""

from sqlalchemy import text

TASKS = text("""
    SELECT number, properties, ST_AsBinary(geometry) AS wkb, ST_Area(geometry::geography) / 1e6 AS km2
    FROM tasks ORDER BY number
""")
COUNTS = text("SELECT (SELECT count(*) FROM projects), (SELECT count(*) FROM tasks), (SELECT count(*) FROM users)")
