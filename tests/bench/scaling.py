"""100,000 tasks and 1,000,000 actions against a hundredth of that: what must cost the same, and what may be linear."""

import random
import time
from dataclasses import dataclass, field

from sqlalchemy import text

import db
from db.core.task_ids import task_id
from db.geometry.tiles import Tile
from db.mapping.bulk import BulkChange, change_all_tasks
from db.mapping.history import get_actions, list_project_history, list_task_history, log_position
from db.mapping.progress import get_progress
from db.mapping.tasks import get_tasks, list_tasks
from db.moderation.reverting import revert_user
from db.reports.exports.files import history_csv, tasks_geojson
from db.reports.exports.tiles import build_tile
from tests.bench.figures import linear, within
from tests.bench.harness import Stopwatch, in_turns
from tests.bench.projects import ACCEPTED, MAPPED, large_project, stop_autovacuum, work_on
from tests.support.world import new_users

SMALL = 1_000
LEFT_TO_MAP = 20
PAGE = 50
FACTOR = 1.3
BULK_SECONDS = 1.5
PATIENCE_SECONDS = 20


@dataclass
class Scene:
    database: db.Database
    size: int
    project: int
    admin: db.User
    mapper: db.User
    checker: db.User
    free: list[int]
    done: list[int] = field(default_factory=list)
    chance: random.Random = field(default_factory=lambda: random.Random(1))

    @classmethod
    async def fresh(cls, database, size):
        await stop_autovacuum(database)
        project, admin = await large_project(database, size), await db.ensure_user(database, "admin")
        return cls(database, size, project, admin, *await new_users(database, 2), list(range(1, size + 1)))

    def _timing(self, watch):
        def act(name, user, *arguments):
            return watch.time(name, getattr(db, name)(self.database, user, self.project, *arguments))

        return act

    async def main_actions(self, watch):
        """Both tasks are sent back, so that every round finds as many free as the first."""
        act = self._timing(watch)
        for lock, *arguments in (("map_random",), ("map_task", self.chance.choice(self.free))):
            task = (await act(lock, self.mapper, *arguments)).task.number
            await act("finish", self.mapper, task)
            await act("check_recent", self.checker)
            await db.bad(self.database, self.checker, self.project, task)

    async def other_actions(self, watch):
        act, task, mapper, checker = self._timing(watch), self.chance.choice(self.free), self.mapper, self.checker
        await db.map_task(self.database, mapper, self.project, task)
        await act("extend", mapper, task)
        await act("comment", mapper, task, "Clouds hide the river.")
        await act("unmappable", mapper, task)
        for verdict in ("release", "good"):
            await act("check_tasks", checker, [task])
            await act(verdict, checker, task)
        await act("undo", checker, task)
        await act("check_tasks", checker, [task])
        await act("bad", checker, task)

    async def splitting(self, watch):
        task = self.free.pop(0)
        await db.map_task(self.database, self.mapper, self.project, task)
        self.free += [piece.number for piece in await self._timing(watch)("split", self.mapper, task)]

    async def reads(self, watch):
        database, project = self.database, self.project

        async def with_history(task):
            return (await get_tasks(database, [task]))[task], await list_task_history().first(database, PAGE, task)

        task = task_id(project, self.chance.choice(self.done))
        assert len((await watch.time("a task with its history", with_history(task)))[1]) >= 10
        for name, listing, after in (
            ("a page of tasks", list_tasks(), task_id(project, self.chance.randrange(self.size - PAGE))),
            ("a page of history", list_project_history(), self.chance.randrange(PAGE + 1, self.size * 9)),
        ):
            pages = await watch.time(name, listing.pages(database, [project], PAGE, (after,)))
            assert len(pages[project].items) == PAGE
        free = await watch.time("the free tasks", list_tasks((db.TaskState.TO_MAP,)).first(database, PAGE, project))
        assert len(free) == LEFT_TO_MAP
        assert (await watch.time("progress", get_progress(database, [project])))[project].done == len(self.done)

    async def bulk_changes(self, watch):
        """Leaves every task free again, with six more actions."""
        database, project = self.database, self.project
        vandal = await db.ensure_user(database, "vandal")
        await work_on(database, project, self.free, MAPPED, crew=[vandal])
        assert await watch.time("revert a user", revert_user(database, self.admin, project, vandal.id)) == self.size
        for change in (BulkChange.MAPPED, BulkChange.GOOD, BulkChange.RESET):
            changing = change_all_tasks(database, self.admin, project, change)
            assert await watch.time(f"change all: {change}", changing) == self.size

    async def do_nearly_all(self):
        self.chance.shuffle(self.free)
        self.free, self.done = self.free[:LEFT_TO_MAP], self.free[LEFT_TO_MAP:]
        await work_on(self.database, self.project, self.done, MAPPED, ACCEPTED)

    async def snapshots(self, watch):
        middle = (self.project, await log_position(self.database, self.project) // 2)
        for name, moment in (("snapshot", None), ("asOf", (await get_actions(self.database, [middle]))[middle].at)):
            states = await watch.time(name, db.all_tasks_states(self.database, self.admin, self.project, moment))
            assert len(states.packed) == self.size

    async def files(self, watch):
        async def lines(write):
            return sum([piece.count("\n") async for piece in write(self.database, self.project)])

        assert await watch.time("tasks.geojson", lines(tasks_geojson)) == self.size + 2
        assert await watch.time("history.csv", lines(history_csv)) > self.size * 9
        tile = await watch.time("the whole-project tile", build_tile(self.database, self.project, True, Tile(0, 0, 0)))
        assert len(tile.data) > self.size * 10


async def run(bench):
    size, rounds = bench.sized((100_000, 100), quick=(3_000, 5))
    # A database each: in shared tables, a scan would cost the small project as much as the large one.
    async with bench.database() as one, bench.database() as other:
        bench.say("creating the projects")
        scenes = await Scene.fresh(one, SMALL), await Scene.fresh(other, size)

        async def measure(work, laps, warm_up=0):
            bench.say(work.__name__.replace("_", " "))
            at_small, at_large = watches = Stopwatch(), Stopwatch()
            deadline = time.monotonic() + PATIENCE_SECONDS
            for lap in range(-warm_up, laps):
                # A call that scans the large project needs few laps to show it, and would take minutes for all.
                if lap >= 5 and time.monotonic() > deadline:
                    break
                for scene, watch in in_turns(zip(scenes, watches, strict=True), lap):
                    await work(scene, watch if lap >= 0 else Stopwatch())
            return [(name, at_large.median(name), at_small.median(name)) for name in at_large.laps]

        async def constant(condition, *works):
            times = [each for work in works for each in await measure(work, rounds, rounds // 10)]
            return [within(f"{name}, {condition}", large, small, FACTOR) for name, large, small in times]

        async def growing(work, laps, most_seconds=None):
            return [linear(*each, size / SMALL, FACTOR, most_seconds) for each in await measure(work, laps)]

        figures = await constant("fresh", Scene.main_actions)
        whole = await growing(Scene.bulk_changes, 1, BULK_SECONDS)
        bench.say(f"mapping and checking all but {LEFT_TO_MAP} tasks")
        for scene in scenes:
            await scene.do_nearly_all()
        assert await log_position(other, scenes[1].project) >= size * 10 - LEFT_TO_MAP * 4
        figures += await constant("nearly done", Scene.reads, Scene.main_actions, Scene.other_actions)
        bench.say("vacuuming")
        for scene in scenes:
            await scene.database.run(text("VACUUM ANALYZE"))
        whole += await growing(Scene.snapshots, 5) + await growing(Scene.files, 1)
        figures += await constant("nearly done, vacuumed", Scene.reads, Scene.main_actions, Scene.splitting)
        return figures + whole
