"""Flags that automatic checks raise, their dismissals, and each project's thresholds."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("""
    CREATE TABLE flags (
        project_id integer REFERENCES projects ON DELETE CASCADE,
        position integer,
        rule text,
        task_id bigint NOT NULL,
        -- Whose mapping the action finished or judged.
        mapper_id integer,
        reason text NOT NULL,
        PRIMARY KEY (project_id, position, rule)
    );
    CREATE INDEX flags_of_task ON flags (task_id, position);

    -- With no reference to flags, so that it outlives their rebuilding.
    CREATE TABLE flag_dismissals (
        project_id integer REFERENCES projects ON DELETE CASCADE,
        position integer,
        rule text,
        dismissed_by integer NOT NULL REFERENCES users,
        dismissed_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (project_id, position, rule)
    );

    -- Each row holds until the rule's next one. Before the first, the rule's default holds.
    CREATE TABLE flag_settings (
        project_id integer REFERENCES projects ON DELETE CASCADE,
        rule text,
        from_position integer,
        enabled boolean NOT NULL,
        threshold integer NOT NULL CHECK (threshold > 0),
        PRIMARY KEY (project_id, rule, from_position)
    );

    -- The transitions, up to `last`, of the tasks that were finished or judged from `first` to `last`.
    --
    -- `shared_by` is the size of a CHECK's batch, and for a GOOD the verdicts that its batch has had so far.
    -- The actions of one call have one time and commit together, so they count even where they lie past `last`.
    CREATE FUNCTION histories_to_flag(project integer, first integer, last integer, max_batch integer)
    RETURNS TABLE (
        task_id bigint, "position" integer, kind text, actor_id integer, at timestamptz, undoes integer,
        expires_at timestamptz, shared_by bigint
    ) LANGUAGE sql STABLE
    SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
    SET jit = off AS $$
        SELECT a.task_id, a.position, a.kind::text, a.actor_id, a.at, a.undoes, a.expires_at, greatest(1, CASE a.kind
            WHEN 'CHECK' THEN (
                SELECT count(*) FROM actions b
                WHERE b.actor_id = a.actor_id AND b.project_id = project AND b.kind = 'CHECK' AND b.at = a.at
                  AND b.position > a.position - max_batch AND b.position < a.position + max_batch
            )
            WHEN 'GOOD' THEN (
                SELECT count(*) FROM actions b
                WHERE b.actor_id = a.actor_id AND b.project_id = project AND b.kind IN ('GOOD', 'BAD')
                  AND b.at <= a.at AND b.position < a.position + max_batch AND b.position > (
                    SELECT max(c.position) FROM actions c
                    WHERE c.task_id = a.task_id AND c.kind = 'CHECK' AND c.position < a.position
                  )
            )
        END)
        FROM actions a
        WHERE a.kind <> 'COMMENT' AND a.position + 0 <= last AND a.task_id = ANY (ARRAY(
            SELECT DISTINCT n.task_id FROM actions n
            WHERE n.project_id = project AND n.position BETWEEN first AND last AND n.kind IN ('FINISH', 'GOOD', 'BAD')
        ))
    $$;
    """)
