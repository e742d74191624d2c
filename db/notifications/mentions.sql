-- A mention in a post is withdrawn while the post is hidden from whoever it names.

-- For whoever has hidden or shown a post, or with null any of them, or changed who may see them.
CREATE OR REPLACE FUNCTION review_mentions(project integer, post integer) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    UPDATE notifications SET withdrawn = NOT withdrawn
    WHERE project_id = project AND post_id IS NOT NULL AND (post IS NULL OR post_id = post)
      AND CASE WHEN post_id IS NOT NULL THEN withdrawn = may_see_post(user_id, post_id) END;
END $$;
