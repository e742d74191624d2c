"""A lock or a finish at 100,000 tasks against 1,000."""

import random
from dataclasses import dataclass, field

from sqlalchemy import text

from db import Database, User, bad, check_recent, finish, map_random, map_task
from tests.bench.figures import within
from tests.bench.harness import Stopwatch
from tests.bench.projects import ACCEPTED, MAPPED, large_project, stop_autovacuum, work_on
from tests.world import new_users

SMALL, LARGE = 1_000, 100_000
LEFT_TO_MAP = 20
WARM_UP, ROUNDS = 20, 200
FACTOR = 1.3


@dataclass
class Scene:
    database: Database
    project: int
    mapper: User
    checker: User
    free: list[int]
    chance: random.Random = field(default_factory=lambda: random.Random(1))

    @classmethod
    async def fresh(cls, database, size):
        await stop_autovacuum(database)
        project = await large_project(database, size)
        return cls(database, project, *await new_users(database, 2), list(range(1, size + 1)))

    async def do_nearly_all(self):
        self.chance.shuffle(self.free)
        self.free, done = self.free[:LEFT_TO_MAP], self.free[LEFT_TO_MAP:]
        await work_on(self.database, self.project, done, MAPPED, ACCEPTED)

    async def round(self, watch):
        """Both tasks are sent back, so that every round finds as many free as the first."""
        db, project = self.database, self.project
        chosen = self.chance.choice(self.free)
        for name, lock, arguments in (("map_random", map_random, ()), ("map_task", map_task, (chosen,))):
            task = (await watch.time(name, lock(db, self.mapper, project, *arguments))).task.number
            await watch.time("finish", finish(db, self.mapper, project, task))
            await watch.time("check_recent", check_recent(db, self.checker, project))
            await bad(db, self.checker, project, task)


async def run(bench):
    # A database each: in shared tables, a scan would cost the small project as much as the large one.
    async with bench.database() as one, bench.database() as other:
        bench.say("creating the projects")
        scenes = await Scene.fresh(one, SMALL), await Scene.fresh(other, LARGE)
        figures = await _compare(bench, "fresh", *scenes)
        bench.say(f"mapping and checking all but {LEFT_TO_MAP} tasks")
        for scene in scenes:
            await scene.do_nearly_all()
        figures += await _compare(bench, "nearly done, never vacuumed", *scenes)
        for scene in scenes:
            await scene.database.run(text("VACUUM ANALYZE"))
        return figures + await _compare(bench, "nearly done, vacuumed", *scenes)


async def _compare(bench, condition, small, large):
    bench.say(f"measuring: {condition}")
    for _ in range(WARM_UP):
        await small.round(Stopwatch())
        await large.round(Stopwatch())
    at_small, at_large = Stopwatch(), Stopwatch()
    turns = [(small, at_small), (large, at_large)]
    for _ in range(ROUNDS):
        for scene, watch in turns:
            await scene.round(watch)
        turns.reverse()
    return [
        within(f"{name}, {condition}", at_large.median(name), at_small.median(name), FACTOR)
        for name in ("map_random", "map_task", "finish", "check_recent")
    ]
