"""Signs that actions have gone from a project's log. Nothing can be derived to replace them."""

from sqlalchemy import text

from db.core.derived import Difference
from db.core.engine import Runner
from db.mapping.tables import actions

_DAMAGE = text("""
    WITH log AS (
        SELECT position, at, task_number, previous FROM actions WHERE project_id = :project
    ), recorded (position) AS (
        -- How far other tables say that the log went.
        SELECT position FROM project_totals WHERE project_id = :project
        UNION ALL
        SELECT position FROM project_totals
        WHERE project_id = :project AND last_at > (SELECT coalesce(max(at), '-infinity') FROM log)
        UNION ALL
        SELECT max(position) FROM task_heads WHERE is_task_of(task_id, :project)
        UNION ALL
        SELECT max(position) FROM action_texts WHERE project_id = :project
        UNION ALL
        SELECT max(position) FROM sweep_positions WHERE project_id = :project
    ), positions AS (
        SELECT position FROM log
        UNION ALL
        -- The place after the end. It takes two records to move it, since one alone may itself be what is wrong.
        (SELECT position + 1 FROM recorded WHERE position > (SELECT coalesce(max(position), 0) FROM log)
         ORDER BY 1 DESC OFFSET 1 LIMIT 1)
    ), faults (position, words) AS (
        SELECT first, CASE WHEN first = last THEN format('position %s is missing', first)
                           ELSE format('positions %s to %s are missing', first, last) END
        FROM (
            SELECT lag(position, 1, 0) OVER (ORDER BY position) + 1 AS first, position - 1 AS last FROM positions
        ) gaps
        WHERE first <= last
        UNION ALL
        SELECT position, format(
            'position %s follows %s on task %s, but the log has %s before it', position, previous, task_number, before
        )
        FROM (
            SELECT *, lag(position, 1, 0) OVER (PARTITION BY task_number ORDER BY position) AS before
            FROM log WHERE previous IS NOT NULL
        ) chains
        WHERE previous <> before
    )
    SELECT count(*) OVER (), words FROM faults ORDER BY position LIMIT 10
""")


class Damage(Difference):
    """A fault in the log itself."""


async def find_damage(db: Runner, project: int) -> Damage | None:
    rows = await db.rows(_DAMAGE, project=project)
    return Damage(project, actions.name, rows[0][0], [words for _, words in rows]) if rows else None
