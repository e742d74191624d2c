"""What the operator has settled, for clients to honour."""

from server.api.context import Info
from server.api.declare import doc, field, object_type


@object_type
class Site:
    """How this server is set up."""

    messages_column: bool = doc("Whether the summary shows new messages.")
    forums_column: bool = doc("Whether the summary shows new posts.")
    overview_on_request: bool = doc("Whether clients should load the summary only when the user asks for it.")


@object_type
class SiteQueries:
    @field
    def site(self, info: Info) -> Site:
        """How this server is set up."""
        synoptic = info.context.services.settings.synoptic
        return Site(
            messages_column=synoptic.messages, forums_column=synoptic.forums, overview_on_request=synoptic.on_request
        )
