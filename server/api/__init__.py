# First, because Strawberry declares an enum by itself, with no description, where a field uses it before that.
from server.api.core import enums  # noqa: F401
