"""Migrations run on the connection that `db.migrate` has opened and locked."""

from alembic import context

given = context.config.attributes
context.configure(connection=given["connection"], on_version_apply=lambda **_: given["after_each"]())
context.run_migrations()
