"""The database interface beside three other schemas, with one mapper and with 32."""

import asyncio
import random
from collections import Counter
from statistics import median

from sqlalchemy import text

import db
from db.mapping.history import list_project_history
from tests.bench.baselines.hot_tm import HotTm
from tests.bench.baselines.tm_admin import AlmostTmAdmin, LikeTmAdmin
from tests.bench.figures import Figure, beside
from tests.bench.harness import Stopwatch, in_turns
from tests.support.world import ZOOM, grid_area, new_users

TASKS, AREA = 1_000, grid_area(40, 25)
MAPPERS = 32
NEWEST = 50

# The targets, as multiples of the time of the best correct baseline.
FACTORS = {"create": 1.2, "states": 1, "newest": 1}
CYCLES_ALONE, CYCLES_TOGETHER = 1.5, 0.8

# A block is 100 cycles. As in real use, about 43% of mapping locks end without a finish and 5% of verdicts are bad.
BLOCK = 100
PLAIN = [("MAP", "FINISH")] * BLOCK
MIXED = [("MAP", "FINISH")] * 36 + [("MAP", "RELEASE")] * 28 + [("CHECK", "GOOD")] * 34 + [("CHECK", "BAD")] * 2

_AUDIT = """
    SELECT count(*), count(*) FILTER (WHERE kind IN ('MAP', 'CHECK') AND before IN ('MAP', 'CHECK')) FROM (
        SELECT kind, lag(kind) OVER (PARTITION BY task ORDER BY place) AS before
        FROM ({}) stored (project, task, kind, place) WHERE project = ANY (:projects)
    ) pairs
"""
_GROUND = """
    SELECT count(*), round(CAST(sum(ST_Area(geometry)) AS numeric), 9) FROM {} WHERE project_id = :project
"""
_LOCKS = {"MAP": db.map_random, "CHECK": db.check_recent}
_ENDS = {"FINISH": db.finish, "RELEASE": db.release, "GOOD": db.good, "BAD": db.bad}


class Ours:
    name = "ours"
    stored_tasks = "tasks"
    stored_actions = "SELECT project_id, task_id, CAST(kind AS text), position FROM actions"

    def __init__(self, database):
        self.database = database

    async def create(self, user, area):
        return (await db.create_project(self.database, user, "Flood", area, zoom=ZOOM)).id

    async def lock(self, user, project, kind):
        """The task's number. A baseline gives None when it refuses."""
        return (await _LOCKS[kind](self.database, user, project)).task.number

    async def end(self, user, project, task, kind):
        """Whether it was accepted."""
        return bool(await _ENDS[kind](self.database, user, project, task))

    async def states(self, user, project):
        return (await db.all_tasks_states(self.database, user, project)).packed

    async def newest(self, project, most):
        return (await list_project_history.pager().pages(self.database, [project], most, None))[project].items


async def run(bench):
    async with bench.database() as database:
        baselines = [kind(database) for kind in (HotTm, AlmostTmAdmin, LikeTmAdmin)]
        for baseline in baselines:
            await baseline.install()
        admin = await db.ensure_user(database, "admin", admin=True)
        # Each worker checks under a second name, so that every contender always has a task to offer it.
        users = [await new_users(database, MAPPERS, prefix) for prefix in ("mapper", "checker")]
        crew = [{"MAP": mapper, "CHECK": checker} for mapper, checker in zip(*users, strict=True)]
        contenders = [Ours(database), *baselines]
        alone, together = (Contest(bench, contenders, admin, workers) for workers in (crew[:1], crew))
        return [*await alone.figures(), *await together.figures()]


class Contest:
    """The same work for every contender, in turns, on new projects."""

    def __init__(self, bench, contenders, admin, crew):
        self.bench, self.contenders, self.admin, self.crew = bench, contenders, admin, crew
        self.database = contenders[0].database
        self.who = "1 mapper" if len(crew) == 1 else f"{len(crew)} mappers"
        self.watch = Stopwatch()
        self.projects = {contender: [] for contender in contenders}
        self.acknowledged = Counter()

    async def figures(self):
        projects, blocks_each, reads = self.bench.sized((10, 5, 100), quick=(2, 1, 10))
        await self._create(projects)
        await self._work("plain", [(place, PLAIN) for place in range(projects)])
        chance = random.Random(1)
        blocks = [(place, chance.sample(MIXED, BLOCK)) for place in range(projects) for _ in range(blocks_each)]
        await self._work("mixed", blocks)
        await self._read(reads)
        faults = {contender.name: await self._audit(contender) for contender in self.contenders}
        wrong = {name for name, counts in faults.items() if any(counts)}
        assert len(self.crew) > 1 or not wrong, faults

        def figure(work, laps, count=1, first=None):
            seconds = {c.name: median(self.watch.laps[laps, c][:first]) * count for c in self.contenders}
            factor = FACTORS.get(laps, CYCLES_ALONE if len(self.crew) == 1 else CYCLES_TOGETHER)
            return beside(f"{work}, {self.who}", seconds, wrong, factor)

        figures = [
            figure(f"{BLOCK} map-and-finish cycles", "plain"),
            *(figure(f"{n * BLOCK:,} mixed cycles", "mixed", n, n) for n in (max(1, len(blocks) // 5), len(blocks))),
            figure("every task's state", "states"),
            figure(f"the newest {NEWEST} actions", "newest"),
        ]
        if len(self.crew) == 1:
            created = [figure(f"create {n} projects of {TASKS:,} tasks", "create", n, n) for n in sorted({2, projects})]
            return created + figures
        for place, fault in enumerate(("double locks", "lost updates")):
            counts = {name: each[place] for name, each in faults.items()}
            ours = counts.pop("ours")
            theirs = "; ".join(f"{name} {count:,}" for name, count in counts.items())
            figures.append(Figure(f"{fault}, {self.who}", f"{ours:,}", "none", "", ours == 0, theirs))
        return figures

    async def _create(self, count):
        self.bench.say(f"{self.who}: creating projects")
        grounds = set()
        for contender in self.contenders:
            warm_up = await contender.create(self.admin, AREA)
            grounds.add(tuple(await self.database.one(text(_GROUND.format(contender.stored_tasks)), project=warm_up)))
            await self._cycles(contender, warm_up, PLAIN[:50] + MIXED[::2])
        assert len(grounds) == 1 and grounds.pop()[0] == TASKS, "the contenders laid different tasks"
        self.acknowledged.clear()
        for lap in range(count):
            for contender in in_turns(self.contenders, lap):
                project = await self.watch.time(("create", contender), contender.create(self.admin, AREA))
                self.projects[contender].append(project)

    async def _work(self, name, blocks):
        await self.database.run(text("ANALYZE"))
        for lap, (place, cycles) in enumerate(blocks):
            if lap % 10 == 0:
                self.bench.say(f"{self.who}: {lap * BLOCK:,} of {len(blocks) * BLOCK:,} {name} cycles")
            for contender in in_turns(self.contenders, lap):
                project = self.projects[contender][place]
                await self.watch.time((name, contender), self._cycles(contender, project, cycles))

    async def _cycles(self, contender, project, cycles):
        left = iter(cycles)

        async def work(users):
            for lock, end in left:
                if task := await contender.lock(users[lock], project, lock):
                    ended = await contender.end(users[lock], project, task, end)
                    self.acknowledged[contender] += 1 + ended

        await asyncio.gather(*map(work, self.crew))

    async def _read(self, rounds):
        """A lap is one call by every worker."""

        async def states(contender, project):
            assert len(await contender.states(self.admin, project)) == TASKS

        async def newest(contender, project):
            assert len(await contender.newest(project, NEWEST)) == NEWEST

        self.bench.say(f"{self.who}: reading")
        for lap in range(rounds if len(self.crew) == 1 else rounds // 5):
            for read in (states, newest):
                for contender in in_turns(self.contenders, lap):
                    project = self.projects[contender][lap % len(self.projects[contender])]
                    calls = asyncio.gather(*(read(contender, project) for _ in self.crew))
                    await self.watch.time((read.__name__, contender), calls)

    async def _audit(self, contender):
        """Locks that follow a lock in a task's stored history, and acknowledged actions that it lacks."""
        audit = text(_AUDIT.format(contender.stored_actions))
        stored, double_locks = await self.database.one(audit, projects=self.projects[contender])
        lost = self.acknowledged[contender] - stored
        if not (double_locks or lost):
            blocks = sum(len(self.watch.laps[name, contender]) for name in ("plain", "mixed"))
            assert stored == 2 * BLOCK * blocks, f"{contender.name} did not do all the work"
        return double_locks, lost
