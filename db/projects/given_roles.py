"""Keeping the roles that teams and organisations give. Callers hold the projects."""

from collections.abc import Sequence

from sqlalchemy import Column, Integer, MetaData, Table, Text, delete, text, update
from sqlalchemy.dialects.postgresql import insert

from db.access.organisations import require_team
from db.access.rights import Role
from db.access.tables import team_roles
from db.accounts.users import User
from db.core.derived import Derived
from db.core.engine import Transaction
from db.projects.tables import projects

_GIVE = text("SELECT give_roles(CAST(:projects AS integer[]), CAST(:user AS integer))")


async def give_roles(transaction: Transaction, changed: Sequence[int], user: int | None = None) -> None:
    await transaction.run(_GIVE, projects=list(changed), user=user)


async def store_team_role(transaction: Transaction, manager: User, project: int, team: int, role: Role | None) -> None:
    """`give_roles` has to follow."""
    await require_team(transaction, manager, team)
    pair = {"project_id": project, "team_id": team}
    if role is None:
        await transaction.run(delete(team_roles).filter_by(**pair))
    else:
        statement = insert(team_roles).values(**pair, role=role)
        await transaction.run(statement.on_conflict_do_update(constraint=team_roles.primary_key, set_={"role": role}))


class _GivenRoles(Derived):
    """One column of a table whose other columns are not derived."""

    async def rebuild(self, transaction: Transaction, project: int) -> None:
        await give_roles(transaction, [project])
        await transaction.run(update(projects).filter_by(id=project).values(revision=projects.c.revision + 1))


GIVEN_ROLES = _GivenRoles(
    Table(
        "members",
        MetaData(),
        Column("project_id", Integer, primary_key=True),
        Column("user_id", Integer, primary_key=True),
        Column("given_role", Text),
    ),
    "SELECT * FROM given_roles WHERE project_id = :project",
    "project_id = :project AND given_role IS NOT NULL",
)
