"""Hands the functions, views and triggers over to their .sql files, and stores what those now need."""

from alembic import context, op
from sqlalchemy import text

revision = "0015"
down_revision = "0014"

_FUNCTIONS = """
    action_groups actions_to_tell admits announce_work append_turns changes_between claim_retry_key claim_work
    count_message_copies_delete count_message_copies_insert count_message_copies_update count_notifications_delete
    count_notifications_insert count_notifications_update day_figures delete_project derive_from_actions
    derive_from_priority_area derive_from_tasks fill_mail_outbox finish_work histories_to_flag is_checkable
    locate_tasks may_see_post milliseconds pick_task progress_steps project_access project_reach queue_location
    queue_tasks_to_locate read_situations recounted refuse_rewrite retry_key_lock review_mentions shares_ground
    standings summary_rows take_user talk_access task_figures task_id task_work tasks_acted_on user_figures write_steps
"""
_VIEWS = """
    location_pairs member_posts outcomes shown_posts standing_outcomes task_states tasks_sent_back tasks_to_check
    topic_audiences
"""
_OBJECTS = text("""
    WITH functions AS (
        SELECT oid FROM pg_proc WHERE proname = ANY (:functions)
          AND pronamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    )
    SELECT 'FUNCTION ' || CAST(oid AS regprocedure) FROM functions
    UNION ALL
    SELECT format('TRIGGER %I ON %s', tgname, CAST(tgrelid AS regclass)) FROM pg_trigger
    WHERE tgfoid IN (TABLE functions)
""")


def upgrade() -> None:
    connection = op.get_bind()
    objects = [*connection.scalars(_OBJECTS, {"functions": _FUNCTIONS.split()}), "TYPE step", "TYPE turn"]
    for each in [*objects, *(f"VIEW {name}" for name in _VIEWS.split())]:
        op.execute(f"COMMENT ON {each} IS 'Defined in db/'")

    op.execute("""
    -- For a SET_STATE, the manager's change that it was part of. Null where that is not known.
    ALTER TABLE actions ADD COLUMN bulk text;

    -- As a column, so that no index depends on a function that may change.
    ALTER TABLE task_heads ADD COLUMN checkable boolean NOT NULL DEFAULT false;
    DROP INDEX task_heads_to_check, task_heads_awaiting_others;
    UPDATE task_heads SET checkable = true WHERE is_checkable(state, outcome_kind);
    CREATE INDEX task_heads_to_check ON task_heads (project_id, outcome_position) WHERE checkable;
    CREATE INDEX task_heads_awaiting_others ON task_heads (mapper_id, (project_id + 0))
        WHERE checkable AND mapper_id IS NOT NULL;
    """)

    # A reset now ends a task's link to its mapper everywhere, and not only for reverts.
    reset = text("SELECT DISTINCT project_id FROM actions WHERE kind = 'SET_STATE' AND state = 'TO_MAP'")
    context.config.attributes["stale_projects"].update(connection.scalars(reset))
