-- Using a retry key only once, however many requests carry it at the same time.

-- The subject of the key's advisory lock.
CREATE OR REPLACE FUNCTION retry_key_lock(actor integer, retry_key text) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN CAST(hashtextextended(retry_key, actor) >> 32 AS integer);

-- Waits for a twin request that is under way, then says whether the key is still unused.
CREATE OR REPLACE FUNCTION claim_retry_key(actor integer, retry_key text) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock({{Lock.RETRY_KEY}}, retry_key_lock(actor, retry_key));
    RETURN NOT EXISTS (SELECT FROM retry_keys WHERE user_id = actor AND key = retry_key);
END $$;
