"""What reverts have struck, which lock a task has, why someone is a member, and requests that were replaced."""

from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.execute("""
    -- The actions that a revert has made count for nothing. The log ended at `after_position` then.
    CREATE TABLE struck_actions (
        task_id bigint,
        position integer,
        after_position integer NOT NULL,
        PRIMARY KEY (task_id, position)
    );
    -- Once its UNDO is struck, an outcome can be undone again.
    DROP INDEX actions_undone_once;
    CREATE INDEX actions_undoing ON actions (task_id, undoes) WHERE undoes IS NOT NULL;
    CREATE INDEX notifications_of_action ON notifications (project_id, position) WHERE position IS NOT NULL;

    ALTER TABLE task_heads ADD COLUMN lock_position integer;
    UPDATE task_heads h SET lock_position = (
        SELECT max(position) FROM actions WHERE task_id = h.task_id AND kind IN ('MAP', 'CHECK')
    ) WHERE expires_at IS NOT NULL;

    -- Its user has asked again since. It stays until its answer has been announced.
    ALTER TABLE join_requests ADD COLUMN replaced boolean NOT NULL DEFAULT false;
    DROP INDEX join_requests_pending;
    CREATE UNIQUE INDEX join_requests_pending ON join_requests (project_id, user_id)
        WHERE status = 'PENDING' AND NOT replaced;

    -- They joined by locking a task, and nobody has given them a role since.
    ALTER TABLE members ADD COLUMN by_working boolean NOT NULL DEFAULT false;

    -- Such a row was written by the transaction of their first lock, and any appointment has written it again.
    -- A restore writes all rows in one transaction, the tasks' too, and then only the times are left.
    -- Nobody loses their place in a project that is private or restricted already.
    UPDATE members m SET by_working = true FROM projects p
    WHERE p.id = m.project_id AND NOT (p.private OR p.restrict_mapping OR p.restrict_checking)
      AND coalesce(m.role, 'MAPPER') = 'MAPPER'
      AND NOT EXISTS (
          SELECT FROM join_requests WHERE project_id = m.project_id AND user_id = m.user_id AND status = 'ACCEPTED'
      )
      AND (
          SELECT a.xmin = m.xmin AND (NOT a.xmin = t.xmin OR a.at < m.joined_at + interval '1 second')
          FROM actions a JOIN tasks t ON t.id = a.task_id
          WHERE a.actor_id = m.user_id AND a.project_id = m.project_id AND kind IN ('MAP', 'CHECK')
            AND a.at >= m.joined_at
          ORDER BY a.position LIMIT 1
      );
    """)
