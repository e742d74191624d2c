"""What the operator has settled, for clients to honour."""

from server.api.core.context import Info
from server.api.core.declare import doc, field, object_type


@object_type
class BaseMap:
    """Raster tiles to draw beneath the tasks."""

    tiles: str = doc("A URL template with `{z}`, `{x}` and `{y}`.")
    attribution: str = doc("Plain text to show with the map.")


@object_type
class Site:
    """How this server is set up."""

    public_url: str = doc("What every link that the server builds begins with.")
    base_map: BaseMap | None = doc("Null when it is turned off.")
    osm_sign_in_url: str | None = doc("Where a browser signs in with OpenStreetMap. Null unless that is set up.")
    messages_column: bool = doc("Whether the summary shows new messages.")
    forums_column: bool = doc("Whether the summary shows new posts.")
    overview_on_request: bool = doc("Whether clients should load the summary only when the user asks for it.")


@object_type
class SiteQueries:
    @field
    def site(self, info: Info) -> Site:
        """How this server is set up."""
        settings = info.context.services.settings
        base_map = BaseMap(tiles=settings.base_map, attribution=settings.base_map_attribution)
        return Site(
            public_url=settings.public_url,
            base_map=None if settings.base_map == "off" else base_map,
            osm_sign_in_url=f"{settings.public_url}/auth/osm" if settings.osm_client_id else None,
            messages_column=settings.synoptic.messages,
            forums_column=settings.synoptic.forums,
            overview_on_request=settings.synoptic.on_request,
        )
