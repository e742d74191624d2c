"""The language that a user has chosen."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, ScalarSelect, delete, select
from sqlalchemy.dialects.postgresql import insert

from db.accounts.tables import user_languages
from db.accounts.users import User, require_active
from db.core.engine import Runner, among
from db.core.languages import checked_language
from db.core.prepared import Query, prepared


def language_of(user: ColumnElement[int]) -> ScalarSelect[str]:
    return select(user_languages.c.language).where(user_languages.c.user_id == user).scalar_subquery()


@prepared
def _of_users(ids: Sequence[int]) -> Query:
    return select(user_languages).where(among(user_languages.c.user_id, ids))


async def get_user_languages(db: Runner, ids: Sequence[int]) -> dict[int, str]:
    """Of those who have chosen one."""
    return {row.user_id: row.language for row in await db.rows(_of_users(ids))}


async def set_user_language(db: Runner, user: User, language: str | None) -> str | None:
    """Gives the tag as it is stored."""
    require_active(user)
    if language is None:
        await db.run(delete(user_languages).filter_by(user_id=user.id))
        return None
    language = checked_language(language)
    added = insert(user_languages).values(user_id=user.id, language=language)
    await db.run(added.on_conflict_do_update(index_elements=["user_id"], set_={"language": language}))
    return language
