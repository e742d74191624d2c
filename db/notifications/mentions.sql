-- A mention in a post is withdrawn while the post is hidden from whoever it names.

-- For whoever has hidden or shown a post, or changed who may see it. A null post or user stands for all.
CREATE OR REPLACE FUNCTION review_mentions(changed integer[], post integer, named integer) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    UPDATE notifications SET withdrawn = NOT withdrawn
    WHERE project_id = ANY (changed) AND (post IS NULL OR post_id = post) AND (named IS NULL OR user_id = named)
      AND post_id IS NOT NULL AND CASE WHEN post_id IS NOT NULL THEN withdrawn = may_see_post(user_id, post_id) END;
END $$;
