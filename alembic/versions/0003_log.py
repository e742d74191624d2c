"""Tasks, the action log, the guard that keeps both append-only, and the view that gives a task's state."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("""
    CREATE TYPE task_state AS ENUM (
        'TO_MAP', 'LOCKED_FOR_MAPPING', 'TO_CHECK', 'LOCKED_FOR_CHECKING', 'DONE', 'UNMAPPABLE', 'SPLIT'
    );
    CREATE TYPE action_kind AS ENUM (
        'MAP', 'FINISH', 'CHECK', 'GOOD', 'BAD', 'RELEASE', 'EXTEND', 'EXPIRE',
        'UNMAPPABLE', 'SPLIT', 'UNDO', 'COMMENT', 'SET_STATE'
    );

    -- A project's tasks are one range of ids, in the order of their numbers. A look-up by id leaves the
    -- planner one index to choose, however stale its statistics are.
    CREATE FUNCTION task_id(project integer, number integer) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN project * 4294967296 + number;

    CREATE TABLE tasks (
        id bigint GENERATED ALWAYS AS (task_id(project_id, number)) STORED PRIMARY KEY,
        project_id integer NOT NULL REFERENCES projects,
        number integer NOT NULL,
        geometry geometry(MultiPolygon, 4326) NOT NULL,
        x integer,
        y integer,
        zoom integer,
        properties jsonb,
        parent_id bigint,
        depth integer NOT NULL DEFAULT 0,
        -- The position of the SPLIT that made it.
        born integer NOT NULL DEFAULT 0
    );
    CREATE INDEX tasks_by_place ON tasks USING gist (geometry);
    CREATE INDEX tasks_by_parent ON tasks (parent_id) WHERE parent_id IS NOT NULL;

    CREATE TABLE actions (
        project_id integer,
        position integer,
        task_id bigint NOT NULL GENERATED ALWAYS AS (task_id(project_id, task_number)) STORED
            REFERENCES tasks,
        at timestamptz NOT NULL,
        -- Orders one user's actions across projects. It is no cursor for following the log.
        serial bigint GENERATED ALWAYS AS IDENTITY,
        task_number integer NOT NULL,
        kind action_kind NOT NULL,
        -- The state that it left the task in.
        state task_state NOT NULL,
        actor_id integer REFERENCES users,
        -- The task's transition before this one, 0 for none. Comments stand outside that chain.
        previous integer CHECK ((previous IS NULL) = (kind = 'COMMENT')),
        undoes integer CHECK ((undoes IS NOT NULL) = (kind = 'UNDO')),
        expires_at timestamptz CHECK ((expires_at IS NOT NULL) = (kind IN ('MAP', 'CHECK', 'EXTEND'))),
        PRIMARY KEY (project_id, position)
    );
    CREATE UNIQUE INDEX actions_one_successor ON actions (task_id, previous);
    CREATE UNIQUE INDEX actions_undone_once ON actions (task_id, undoes) WHERE undoes IS NOT NULL;
    CREATE INDEX actions_of_task ON actions (task_id, position);
    CREATE INDEX actions_of_member ON actions (actor_id, project_id, position);
    -- With "+ 0", only statements that ask for this index can use it.
    CREATE INDEX actions_by_kind ON actions ((project_id + 0), kind, position) WHERE project_id + 0 > 0;
    CREATE INDEX actions_of_user ON actions (actor_id, serial);

    -- Beside the log, so that it can be redacted.
    CREATE TABLE action_texts (
        project_id integer REFERENCES projects ON DELETE CASCADE,
        position integer,
        text text NOT NULL,
        PRIMARY KEY (project_id, position)
    );

    CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF TG_OP = 'DELETE' AND current_setting('mapledger.deleting_project', true) = 'on' THEN
            RETURN NULL;
        END IF;
        RAISE insufficient_privilege USING MESSAGE = TG_TABLE_NAME || ' is append-only: ' || TG_OP || ' is refused';
    END $$;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON tasks
        FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON actions
        FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

    -- An outcome leaves a task in a new unlocked state. It stands until an UNDO names it.
    CREATE VIEW outcomes AS
    SELECT * FROM actions WHERE kind IN ('FINISH', 'UNMAPPABLE', 'GOOD', 'BAD', 'SET_STATE');

    CREATE VIEW standing_outcomes AS
    SELECT * FROM outcomes o
    WHERE NOT EXISTS (SELECT FROM actions u WHERE u.task_id = o.task_id AND u.undoes = o.position);

    -- How a task's state follows from its actions.
    CREATE VIEW task_states AS
    SELECT t.id AS task_id, t.project_id, t.number, t.parent_id, t.depth,
           coalesce(latest.position, 0) AS position,
           coalesce(latest.state, 'TO_MAP') AS state,
           CASE WHEN latest.state = 'SPLIT' THEN latest.state ELSE coalesce(outcome.state, 'TO_MAP') END
               AS resting_state,
           CASE WHEN latest.expires_at IS NOT NULL THEN latest.actor_id END AS holder_id,
           CASE WHEN latest.kind = 'EXTEND' THEN (
                    SELECT at FROM actions WHERE task_id = t.id AND kind IN ('MAP', 'CHECK')
                    ORDER BY position DESC LIMIT 1
                )
                WHEN latest.expires_at IS NOT NULL THEN latest.at END AS locked_at,
           latest.expires_at,
           CASE WHEN outcome.kind IS NOT NULL THEN (
               SELECT actor_id FROM standing_outcomes WHERE task_id = t.id AND kind IN ('FINISH', 'UNMAPPABLE')
               ORDER BY position DESC LIMIT 1
           ) END AS mapper_id,
           outcome.position AS outcome_position,
           outcome.kind AS outcome_kind,
           outcome.actor_id AS outcome_by,
           CASE WHEN outcome.kind IS NOT NULL THEN coalesce((
               SELECT state FROM standing_outcomes WHERE task_id = t.id AND position < outcome.position
               ORDER BY position DESC LIMIT 1
           ), 'TO_MAP') END AS state_before_outcome
    FROM tasks t
    LEFT JOIN LATERAL (
        SELECT * FROM actions WHERE task_id = t.id AND previous IS NOT NULL ORDER BY previous DESC LIMIT 1
    ) latest ON true
    LEFT JOIN LATERAL (
        SELECT * FROM standing_outcomes WHERE task_id = t.id ORDER BY position DESC LIMIT 1
    ) outcome ON true;
    """)
