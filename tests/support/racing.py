"""Running requests at once, and checking the log that they leave."""

import asyncio

import db
from db.admin.verify import verify_project


async def race(attempts):
    """The results of the winners, and the codes that the others got."""

    async def outcome(attempt):
        try:
            return await attempt
        except db.Refusal as refusal:
            return refusal.code

    async with asyncio.timeout(60):
        results = await asyncio.gather(*map(outcome, attempts))
    codes = [result for result in results if isinstance(result, db.ErrorCode)]
    return [result for result in results if result not in codes], set(codes)


async def assert_sound(scene):
    log = await scene.log()
    assert [action.position for action in log] == list(range(1, len(log) + 1))
    assert [action.at for action in log] == sorted(action.at for action in log)
    assert await verify_project(scene.database, scene.project) == []
