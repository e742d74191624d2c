"""Running jobs by a plain POST, for callers that speak no GraphQL."""

from dataclasses import asdict
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from server.transport.clients import admit_admin, services_of

_NUMBERS = {"max-priority": "max_priority", "min-priority": "min_priority", "max-cost": "max_cost"}


async def scheduled_tasks(request: Request) -> Response:
    await admit_admin(request)
    numbers: dict[str, Any] = {}
    for name, value in request.query_params.items():
        if name in _NUMBERS and value.isdecimal() and len(value) < 10:
            numbers[_NUMBERS[name]] = int(value)
        elif name != "tasks":
            cause = say(
                "job_parameter_unreadable",
                "Cannot read `{name}`. Give `tasks`, and whole numbers for {known}.",
                name=name[:50],
                known=list(_NUMBERS),
            )
            raise Refusal(ErrorCode.INVALID_INPUT, cause)
    names = [name for value in request.query_params.getlist("tasks") for name in value.split(",")]
    steps = await services_of(request).jobs.run_now(names or None, **numbers)
    return JSONResponse({"steps": [asdict(step) for step in steps]}, 500 if any(s.error for s in steps) else 200)
