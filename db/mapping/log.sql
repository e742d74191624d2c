-- The guard that keeps tasks and the log append-only.

CREATE OR REPLACE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('mapledger.deleting_project', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE insufficient_privilege USING MESSAGE = TG_TABLE_NAME || ' is append-only: ' || TG_OP || ' is refused';
END $$;

CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON tasks
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON actions
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON struck_actions
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- The only way to take anything out of the log.
CREATE OR REPLACE FUNCTION delete_project(project integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock({{Lock.PROJECT}}, project);
    PERFORM set_config('mapledger.deleting_project', 'on', true);
    DELETE FROM task_heads WHERE is_task_of(task_id, project);
    DELETE FROM struck_actions WHERE is_task_of(task_id, project);
    DELETE FROM actions WHERE project_id = project;
    DELETE FROM tasks WHERE is_task_of(id, project);
    DELETE FROM projects WHERE id = project;
    PERFORM set_config('mapledger.deleting_project', 'off', true);
END $$;
