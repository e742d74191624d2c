"""A project's texts in other languages than its own. Reads are for projects that have passed the access rule."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import cast

from sqlalchemy import delete, func, insert, literal, or_, select

from db.accounts.users import User
from db.core.engine import Database, Runner, Transaction, among
from db.core.errors import ErrorCode, Refusal
from db.core.languages import checked_language, with_fall_backs
from db.core.prepared import Query, prepared
from db.core.words import say
from db.projects.manage import managing
from db.projects.projects import Project
from db.projects.settings import ProjectSettings, checked_settings
from db.projects.tables import project_translations, projects

MAX_TRANSLATIONS = 50


@dataclass(frozen=True, slots=True)
class Texts:
    """In a translation, a text that has not been translated is empty."""

    name: str = ""
    description: str = ""
    instructions: str = ""
    task_instructions: str = ""


_TEXTS = [field.name for field in fields(Texts)]
_COLUMNS = [project_translations.c[name] for name in _TEXTS]
_PROJECT, _LANGUAGE = project_translations.c.project_id, project_translations.c.language


def texts_in(project: Project, translations: Mapping[str, Texts], languages: Sequence[str]) -> Texts:
    """Each text in the first of the languages that has it, and otherwise in the project's own."""
    own = Texts(*(getattr(project, name) for name in _TEXTS))
    known = {**translations, project.language: own}
    ranked = [*(known[language] for language in with_fall_backs(languages) if language in known), own]
    return Texts(*(next(filter(None, (getattr(texts, name) for texts in ranked)), "") for name in _TEXTS))


@prepared
def _languages(ids: Sequence[int]) -> Query:
    return select(_PROJECT, _LANGUAGE).where(among(_PROJECT, ids)).order_by(_LANGUAGE)


async def get_translated_languages(db: Runner, ids: Sequence[int]) -> dict[int, list[str]]:
    """Of those projects that have a translation."""
    found: dict[int, list[str]] = {}
    for project, language in await db.rows(_languages(ids)):
        found.setdefault(project, []).append(language)
    return found


async def get_translations(db: Runner, languages: Sequence[str], ids: Sequence[int]) -> dict[int, dict[str, Texts]]:
    """By project and language: those that someone who reads these languages may get."""
    wanted = select(_PROJECT, _LANGUAGE, *_COLUMNS).where(_LANGUAGE.in_(with_fall_backs(languages)))
    found: dict[int, dict[str, Texts]] = {project: {} for project in ids}
    for project, language, *texts in await db.rows(wanted.where(among(_PROJECT, ids))):
        found[project][language] = Texts(*texts)
    return found


async def set_translation(db: Database, manager: User, project: int, language: str, texts: Texts | None) -> None:
    """It replaces the whole translation. None deletes it, and so do texts that are all blank."""
    language = checked_language(language)
    given = {name: text for name in _TEXTS if (text := getattr(texts or Texts(), name)).strip()}
    values = checked_settings(cast(ProjectSettings, given))
    async with managing(db, manager, project) as transaction:
        await transaction.run(delete(project_translations).filter_by(project_id=project, language=language))
        if values:
            await _require_room(transaction, project, language)
            row = asdict(Texts(**values))
            await transaction.run(insert(project_translations).values(project_id=project, language=language, **row))


async def _require_room(transaction: Transaction, project: int, language: str) -> None:
    if language == await transaction.value(select(projects.c.language).filter_by(id=project)):
        cause = say("own_language", "{tag} is the project's own language. Change the project's texts.", tag=language)
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "language")
    if await transaction.value(select(func.count(_LANGUAGE)).filter_by(project_id=project)) >= MAX_TRANSLATIONS:
        cause = say("too_many_translations", "A project has at most {most} translations.", most=MAX_TRANSLATIONS)
        raise Refusal(ErrorCode.TOO_LARGE, cause, "language")


async def copy_translations(transaction: Transaction, source: int, target: int) -> None:
    """Without the names, because a copy has a name of its own, and theirs would pass it off as the source."""
    kept = [column for column in _COLUMNS if column.name != "name"]
    copies = select(literal(target), _LANGUAGE, literal(""), *kept).where(project_translations.c.project_id == source)
    copies = copies.where(or_(*(column != "" for column in kept)))
    await transaction.run(insert(project_translations).from_select([_PROJECT, _LANGUAGE, "name", *kept], copies))
