"""Where each imported project came from."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute("""
    CREATE TABLE imports (
        project_id integer PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
        source text NOT NULL,
        -- The project's number at the source.
        source_id integer NOT NULL,
        imported_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (source, source_id)
    );
    """)
