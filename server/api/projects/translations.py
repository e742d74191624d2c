"""Translating a project."""

from db.projects.translations import Texts, set_translation
from server.api.core.context import Info
from server.api.core.declare import doc, input_type, object_type
from server.api.core.payloads import mutation
from server.api.projects.payloads import ProjectPayload, changed_project


@input_type
class TranslationInput:
    """A text that is left out, null or blank is not translated."""

    name: str | None = doc("One line.", default=None)
    description: str | None = doc("What the project is for.", default=None)
    instructions: str | None = doc("What to map, and how.", default=None)
    task_instructions: str | None = doc("May hold `{x}`, `{y}`, `{z}` and a task's properties.", default=None)


@object_type
class TranslationMutations:
    @mutation
    async def set_translation(
        self, info: Info, project: int, language: str, texts: TranslationInput | None = None
    ) -> ProjectPayload:
        """Managers only. Replaces the whole translation into that language. Null `texts` deletes it."""
        given = None if texts is None else Texts(**{name: text or "" for name, text in vars(texts).items()})
        await set_translation(info.context.db, info.context.user, project, language, given)
        return await changed_project(info, project)
