"""Choosing one's language."""

from db.accounts.languages import set_user_language
from server.api.core.context import Info
from server.api.core.declare import doc, object_type
from server.api.core.payloads import Payload, mutation


@object_type
class LanguagePayload(Payload):
    """The viewer's language as the mutation left it."""

    language: str | None = doc("The tag in its standard spelling. Null on a refusal, or if none is set.", default=None)


@object_type
class LanguageMutations:
    @mutation
    async def set_language(self, info: Info, language: str | None = None) -> LanguagePayload:
        """Your own, as a BCP 47 tag such as `fr` or `pt-BR`. Null removes it."""
        return LanguagePayload(language=await set_user_language(info.context.db, info.context.user, language))
