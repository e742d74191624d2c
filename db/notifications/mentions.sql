-- A mention in a post is withdrawn while the post is hidden from whoever it names.

-- For whoever has hidden or shown a post, or changed who may see it. A null post or user stands for all.
CREATE OR REPLACE FUNCTION review_mentions(changed integer[], post integer, named integer) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    -- A call to a group makes thousands of them. So each reader and each post is asked about once.
    UPDATE notifications SET withdrawn = NOT withdrawn WHERE id = ANY (ARRAY(
        WITH readers AS MATERIALIZED (
            SELECT forum_audience(user_id, project_id) AS audience, array_agg(id) AS ids, array_agg(post_id) AS posts,
                   array_agg(withdrawn) AS states
            FROM notifications
            WHERE project_id = ANY (changed) AND post_id IS NOT NULL
              AND (post IS NULL OR post_id = post) AND (named IS NULL OR user_id = named)
            GROUP BY project_id, user_id
        ), alike AS MATERIALIZED (
            SELECT audience, n.post_id, n.withdrawn, array_agg(n.id) AS ids
            FROM readers, unnest(ids, posts, states) n (id, post_id, withdrawn) GROUP BY 1, 2, 3
        )
        SELECT unnest(ids) FROM alike WHERE withdrawn = ((audience = ANY (audiences_of(post_id))) IS TRUE)
    ));
END $$;
