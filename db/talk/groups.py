"""The groups of a project's people that can be addressed as one."""

from sqlalchemy import select, text

from db.accounts.tables import users
from db.core.engine import Runner
from db.core.markdown import Group
from db.mapping.kinds import Trait, kinds_with
from db.projects.members import managers_of

_WORK = [str(kind) for trait in (Trait.MAPPING, Trait.VERDICT) for kind in kinds_with(trait)]
_CHECKERS = text("SELECT ARRAY(SELECT user_id FROM memberships WHERE project_id = :project AND role = 'CHECKER')")
_CONTRIBUTORS = text("""
    SELECT ARRAY(
        SELECT DISTINCT actor_id FROM actions
        WHERE project_id = :project AND CAST(kind AS text) = ANY (CAST(:kinds AS text[]))
    )
""")


async def answering_for(db: Runner, project: int) -> list[int]:
    """Its managers. Where none is left, only an admin can answer."""
    appointed = select(users.c.id).where(users.c.id.in_(managers_of(project)), ~users.c.blocked)
    return await db.values(appointed) or await db.values(select(users.c.id).where(users.c.is_admin))


async def people_in(db: Runner, project: int, group: Group) -> list[int]:
    """Some of them may no longer see the project."""
    match group:
        case Group.MANAGERS:
            return await answering_for(db, project)
        case Group.CHECKERS:
            return list(await db.value(_CHECKERS, project=project))
        case Group.CONTRIBUTORS:
            return list(await db.value(_CONTRIBUTORS, project=project, kinds=_WORK))
