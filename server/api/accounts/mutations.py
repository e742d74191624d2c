"""Users' rights and tokens."""

import strawberry

from db.accounts import tokens, users
from db.accounts.levels import Level
from db.accounts.sign_in import invite
from db.moderation.erasing import anonymise_user
from db.moderation.levels import set_level
from db.moderation.site_rights import appoint_admin, block_user
from server.api.accounts.types import User, user_number
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import doc, object_type
from server.api.core.payloads import Payload, mutation


@object_type
class UserPayload(Payload):
    """The user as the mutation left them."""

    user: User | None = doc("Null on a refusal.", default=None)
    token: str | None = doc("A new token, if the mutation made one. It is shown only this once.", default=None)


@object_type
class SignInLinkPayload(Payload):
    """A way for a local user to sign a browser in."""

    url: str | None = doc("It works once, within a week. Null on a refusal.", default=None)


@object_type
class AccountMutations:
    @mutation
    async def create_user(self, info: Info, name: str) -> UserPayload:
        """Admins only. The token is shown once."""
        user, token = await tokens.create_user_with_token(info.context.db, info.context.user, name)
        return UserPayload(user=User.of(user), token=token)

    @mutation
    async def allow_project_creation(self, info: Info, user: strawberry.ID, allowed: bool = True) -> UserPayload:
        """Admins only. Grants or takes away the right to create projects."""
        changed = await users.allow_project_creation(info.context.db, info.context.user, user_number(user), allowed)
        return UserPayload(user=User.of(changed))

    @mutation
    async def create_token(self, info: Info, label: str) -> UserPayload:
        """A further token for yourself, say for a script."""
        token = await tokens.create_token(info.context.db, info.context.user, label)
        return UserPayload(user=User.of(info.context.user), token=token)

    @mutation
    async def revoke_token(self, info: Info, token: strawberry.ID) -> Payload:
        """Revokes one of your own tokens, and ends the subscriptions that came with it."""
        await tokens.revoke_token(info.context.db, info.context.user, ids.number_of(token, "Token", "token"))
        return Payload()

    @mutation
    async def block_user(self, info: Info, user: strawberry.ID, blocked: bool = True) -> UserPayload:
        """Admins only. A blocked user sees only what is public and changes nothing. Their locks are released."""
        changed = await block_user(info.context.db, info.context.user, user_number(user), blocked)
        return UserPayload(user=User.of(changed))

    @mutation
    async def anonymise_user(self, info: Info, user: strawberry.ID) -> UserPayload:
        """Yourself, or as an admin anyone. Erases the name, tokens and memberships for good. Their actions stay."""
        anonymised = await anonymise_user(info.context.db, info.context.user, user_number(user))
        if anonymised.id == info.context.viewer:
            info.context.sign_out()
        return UserPayload(user=User.of(anonymised))

    @mutation
    async def appoint_admin(self, info: Info, user: strawberry.ID, admin: bool = True) -> UserPayload:
        """Admins only. Makes someone else an admin, or no longer one. Locks that they may no longer hold end."""
        changed = await appoint_admin(info.context.db, info.context.user, user_number(user), admin)
        return UserPayload(user=User.of(changed))

    @mutation
    async def set_level(self, info: Info, user: strawberry.ID, level: Level | None = None) -> UserPayload:
        """Admins only. The level holds until null clears it. Locks that the user may no longer hold end."""
        changed = await set_level(info.context.db, info.context.user, user_number(user), level)
        return UserPayload(user=User.of(changed))

    @mutation
    async def create_sign_in_link(self, info: Info, user: strawberry.ID) -> SignInLinkPayload:
        """Admins only, for local users."""
        code = await invite(info.context.db, info.context.user, user_number(user))
        return SignInLinkPayload(url=info.context.services.settings.sign_in_link(code))
