"""What is derived from the log for speed, and the triggers that write it in the statement that appends."""

from alembic import op

revision = "0004"
down_revision = "0003"

# A function keeps its plans for as long as its connection lives. These settings leave only plans that
# cost the same per row whatever size the tables had when they were made.
BY_INDEX = """
    SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
    SET jit = off SET plan_cache_mode = force_generic_plan
"""

NEW_TOTALS = ", ".join(
    f"totals.{state.lower()} + count(*) FILTER (WHERE became = '{state}') - count(*) FILTER (WHERE was = '{state}')"
    for state in ("TO_MAP", "TO_CHECK", "DONE", "UNMAPPABLE")
)


def upgrade() -> None:
    op.execute(f"""
    CREATE FUNCTION is_checkable(state task_state, outcome action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN state = 'TO_CHECK' OR state = 'UNMAPPABLE' AND outcome <> 'GOOD';

    -- A copy of the view task_states, and whether the task lies in a priority area.
    CREATE TABLE task_heads (
        task_id bigint PRIMARY KEY,
        project_id integer NOT NULL,
        number integer NOT NULL,
        parent_id bigint,
        depth integer NOT NULL,
        position integer NOT NULL DEFAULT 0,
        state task_state NOT NULL DEFAULT 'TO_MAP',
        resting_state task_state NOT NULL DEFAULT 'TO_MAP',
        holder_id integer,
        locked_at timestamptz,
        expires_at timestamptz,
        mapper_id integer,
        outcome_position integer,
        outcome_kind action_kind,
        outcome_by integer,
        state_before_outcome task_state,
        priority boolean NOT NULL
    ) WITH (autovacuum_vacuum_scale_factor = 0.02);
    -- With "+ 0", a statement chooses between this index and the primary key, whatever the statistics say.
    CREATE INDEX task_heads_by_state ON task_heads (state, (task_id + 0)) WHERE task_id + 0 > 0;
    CREATE INDEX task_heads_to_map ON task_heads (project_id, priority, hashint4(number))
        WHERE state = 'TO_MAP';
    CREATE INDEX task_heads_to_check ON task_heads (project_id, outcome_position)
        WHERE is_checkable(state, outcome_kind);
    CREATE INDEX task_heads_awaiting_others ON task_heads (mapper_id, (project_id + 0))
        WHERE is_checkable(state, outcome_kind) AND mapper_id IS NOT NULL;
    CREATE INDEX task_heads_by_holder ON task_heads (holder_id) WHERE holder_id IS NOT NULL;
    CREATE UNIQUE INDEX task_heads_one_mapping_lock ON task_heads (holder_id)
        WHERE state = 'LOCKED_FOR_MAPPING';
    CREATE INDEX task_heads_by_deadline ON task_heads (expires_at) WHERE expires_at IS NOT NULL;
    CREATE INDEX task_heads_sent_back ON task_heads (mapper_id, task_id)
        WHERE outcome_kind = 'BAD' AND resting_state = 'TO_MAP';

    CREATE VIEW tasks_to_check AS
    SELECT * FROM task_heads WHERE is_checkable(state, outcome_kind);

    CREATE VIEW tasks_sent_back AS
    SELECT * FROM task_heads WHERE outcome_kind = 'BAD' AND resting_state = 'TO_MAP';

    -- The end of each project's log, and its tasks by resting state.
    CREATE TABLE project_totals (
        project_id integer PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
        position integer NOT NULL DEFAULT 0,
        last_at timestamptz,
        tasks integer NOT NULL,
        to_map integer NOT NULL,
        to_check integer NOT NULL DEFAULT 0,
        done integer NOT NULL DEFAULT 0,
        unmappable integer NOT NULL DEFAULT 0,
        -- Those that a checker could lock now.
        checkable integer NOT NULL DEFAULT 0
    ) WITH (fillfactor = 30);

    -- Sharing an edge is not enough.
    CREATE FUNCTION shares_ground(area geometry, task geometry) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN area IS NULL OR NOT ST_Intersects(area, task) THEN false
                WHEN ST_Covers(area, task) THEN true
                ELSE ST_Area(ST_Intersection(area, task)) > 1e-6 * least(ST_Area(area), ST_Area(task)) END;

    CREATE FUNCTION derive_from_tasks() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO task_heads (task_id, project_id, number, parent_id, depth, priority)
        SELECT t.id, t.project_id, t.number, t.parent_id, t.depth, shares_ground(p.priority_area, t.geometry)
        FROM added t JOIN projects p ON p.id = t.project_id;

        INSERT INTO project_totals AS totals (project_id, tasks, to_map)
        SELECT project_id, count(*), count(*) FROM added GROUP BY project_id
        ON CONFLICT (project_id) DO UPDATE
        SET tasks = totals.tasks + excluded.tasks, to_map = totals.to_map + excluded.to_map;
        RETURN NULL;
    END $$;
    CREATE TRIGGER derive AFTER INSERT ON tasks REFERENCING NEW TABLE AS added
        FOR EACH STATEMENT EXECUTE FUNCTION derive_from_tasks();

    CREATE FUNCTION derive_from_priority_area() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        UPDATE task_heads h SET priority = NOT h.priority FROM tasks t
        WHERE t.id = h.task_id AND t.id BETWEEN task_id(NEW.id, 1) AND task_id(NEW.id + 1, 0)
          AND h.priority <> shares_ground(NEW.priority_area, t.geometry);
        RETURN NULL;
    END $$;
    CREATE TRIGGER derive AFTER UPDATE OF priority_area ON projects
        FOR EACH ROW EXECUTE FUNCTION derive_from_priority_area();

    CREATE FUNCTION derive_from_actions() RETURNS trigger LANGUAGE plpgsql {BY_INDEX} AS $$
    DECLARE
        tail record;
    BEGIN
        FOR tail IN
            SELECT project_id, max(position) AS position, max(at) AS at FROM added GROUP BY project_id
        LOOP
            WITH moved AS (
                UPDATE task_heads h
                SET (position, state, resting_state, holder_id, locked_at, expires_at, mapper_id,
                     outcome_position, outcome_kind, outcome_by, state_before_outcome) = (
                    SELECT position, state, resting_state, holder_id, locked_at, expires_at, mapper_id,
                           outcome_position, outcome_kind, outcome_by, state_before_outcome
                    FROM task_states s WHERE s.task_id = h.task_id
                )
                FROM (
                    SELECT task_id, (SELECT head FROM task_heads head WHERE task_id = added.task_id) AS was
                    FROM added WHERE project_id = tail.project_id AND kind <> 'COMMENT' GROUP BY task_id
                ) touched
                WHERE h.task_id = touched.task_id
                RETURNING (touched.was).resting_state AS was, h.resting_state AS became,
                          is_checkable(h.state, h.outcome_kind)::integer
                          - is_checkable((touched.was).state, (touched.was).outcome_kind)::integer AS opened
            )
            UPDATE project_totals totals
            SET position = tail.position, last_at = tail.at, (to_map, to_check, done, unmappable, checkable) = (
                SELECT {NEW_TOTALS}, totals.checkable + coalesce(sum(opened), 0)
                FROM moved
            )
            WHERE totals.project_id = tail.project_id;
            PERFORM pg_notify('mapledger', 'project ' || tail.project_id);
        END LOOP;
        RETURN NULL;
    END $$;
    CREATE TRIGGER derive AFTER INSERT ON actions REFERENCING NEW TABLE AS added
        FOR EACH STATEMENT EXECUTE FUNCTION derive_from_actions();

    -- The only way to take anything out of the log.
    CREATE FUNCTION delete_project(project integer) RETURNS void LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_advisory_xact_lock(1, project);
        PERFORM set_config('mapledger.deleting_project', 'on', true);
        DELETE FROM task_heads WHERE task_id BETWEEN task_id(project, 1) AND task_id(project + 1, 0);
        DELETE FROM actions WHERE project_id = project;
        DELETE FROM tasks WHERE id BETWEEN task_id(project, 1) AND task_id(project + 1, 0);
        DELETE FROM projects WHERE id = project;
        PERFORM set_config('mapledger.deleting_project', 'off', true);
    END $$;
    """)
