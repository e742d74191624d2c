"""What the benchmark times: a call, and the site that it is made on."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.support.servers import Site


@dataclass(frozen=True)
class Stage:
    site: Site
    clients: dict


@dataclass(frozen=True)
class Call:
    name: str
    make: Callable
    """Is awaited with a Stage, and raises if the call did not succeed."""
    prepare: Callable | None = None
    """Is awaited with the Stage first, and is not timed."""


def impossible(name, reason):
    async def fail(_):
        raise LookupError(reason)

    return Call(name, fail)
