-- The work queue. Twins are rows with the same task, record and params.

CREATE OR REPLACE FUNCTION announce_work() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('mapledger', 'work 0');
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER announce AFTER INSERT ON work_queue FOR EACH STATEMENT EXECUTE FUNCTION announce_work();

-- Claims one batch of one task: the first by priority and cost within `max_costs` (one per priority) or,
-- given `waiting_since`, the one whose row has waited longest beyond that.
--
-- Twins are merged here. Refusing them on insert would lose a change that is made while its twin runs, or
-- that commits after a worker has taken the twin.
CREATE OR REPLACE FUNCTION claim_work(
    token uuid, lease interval, max_costs integer[], waiting_since timestamptz, budget integer
) RETURNS SETOF work_queue LANGUAGE plpgsql
{{BY_INDEX}} SET enable_sort = off AS $$
DECLARE
    head work_queue;
    batch bigint[];
    records bigint[];
BEGIN
    PERFORM pg_advisory_xact_lock({{Lock.WORK_CLAIM}}, 0);
    IF waiting_since IS NOT NULL THEN
        SELECT * INTO head FROM work_queue
        WHERE NOT failed AND created_on < waiting_since AND not_before <= now()
        ORDER BY created_on LIMIT 1 FOR UPDATE SKIP LOCKED;
    ELSE
        FOR level IN 1..3 LOOP
            SELECT * INTO head FROM work_queue
            WHERE NOT failed AND priority = level AND cost_estimate <= max_costs[level] AND not_before <= now()
            ORDER BY cost_estimate, task, id LIMIT 1 FOR UPDATE SKIP LOCKED;
            EXIT WHEN FOUND;
        END LOOP;
    END IF;
    IF head.id IS NULL THEN
        RETURN;
    END IF;

    -- Batches shrink with each attempt, so that a row that kills its worker ends up alone.
    -- Of twins in it the newest is kept, so that refresh, delete, refresh of one record ends refreshed.
    SELECT array_agg(id), array_agg(coalesce(record_id, 0)) INTO batch, records FROM (
        SELECT max(id) AS id, record_id FROM (
            SELECT id, entity, record_id, params FROM work_queue
            WHERE NOT failed AND (priority, cost_estimate, task) = (head.priority, head.cost_estimate, head.task)
              AND (priority, cost_estimate, task, id) >= (head.priority, head.cost_estimate, head.task, head.id)
              AND not_before <= now()
            ORDER BY priority, cost_estimate, task, id
            LIMIT greatest(1, (budget / head.cost_estimate) >> least(4 * head.attempts, 30))
            FOR UPDATE SKIP LOCKED
        ) due GROUP BY record_id, entity, params
    ) newest;
    -- One scan shows whether any other row is about these records, which spares most batches a search for each row.
    PERFORM FROM work_queue WHERE coalesce(record_id, 0) = ANY (records) AND task = head.task
    OFFSET cardinality(batch) LIMIT 1;
    IF FOUND THEN
        DELETE FROM work_queue WHERE id = ANY (ARRAY(
            SELECT twin.id FROM work_queue mine, LATERAL (
                SELECT id FROM work_queue
                WHERE coalesce(record_id, 0) = coalesce(mine.record_id, 0) AND task = mine.task AND id <> mine.id
                  AND jsonb_hash(coalesce(params, '0')) = jsonb_hash(coalesce(mine.params, '0'))
                  AND (entity, record_id, params) IS NOT DISTINCT FROM (mine.entity, mine.record_id, mine.params)
                  AND (claim IS NULL OR not_before <= now())
                  -- A twin that comes after another request about the record still has the last word to say.
                  AND (id > (
                      SELECT min(id + 0) FROM work_queue
                      WHERE coalesce(record_id, 0) = coalesce(mine.record_id, 0) AND task = mine.task
                        AND id + 0 > mine.id AND params IS DISTINCT FROM mine.params
                  )) IS NOT TRUE
                FOR UPDATE SKIP LOCKED
            ) twin WHERE mine.id = ANY (batch)
        ));
    END IF;
    RETURN QUERY UPDATE work_queue SET claim = token, not_before = now() + lease, attempts = attempts + 1
    WHERE id = ANY (batch) RETURNING *;
END $$;

-- The queue swings between empty and huge, and a plan made while it was empty would scan it for every batch.
CREATE OR REPLACE FUNCTION finish_work(token uuid, batch bigint[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM work_queue WHERE id = ANY (batch) AND claim = token;
END $$;
