"""Databases that last for one test, and what they hold."""

import secrets
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import text

from db.core.engine import metadata


@contextmanager
def scratch_database(cluster_url, template="template0"):
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(cluster_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_conninfo(cluster_url, dbname=name)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


async def project_rows(database):
    """All that is stored, but for what an outsider may do to their own account and in the open project."""
    own = {"users", "tokens", "folders", "mail_frequencies"}
    return {
        name: await database.values(
            text(f"SELECT t::text FROM {name} t WHERE NOT to_jsonb(t) @> '{{\"project_id\": 2}}' ORDER BY 1")
        )
        for name in metadata.tables.keys() - own
    }
