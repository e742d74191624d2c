import asyncio
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import text

import db
from db.core.errors import SetupError
from db.work import slots, sweeps
from jobs import scheduler
from jobs.schedules import parse_schedule
from tests.support.plugin import notes
from tests.support.servers import running_site
from tests.support.watching import CHANGES, actions_through
from tests.support.workers import noted
from tests.support.world import new_project, new_users, refused, run_jobs


@pytest.mark.parametrize(
    ("line", "zone", "following"),
    [
        ("0 3 * * 0", "UTC", ["03-08 03:00", "03-15 03:00"]),
        ("0 3 * * 7", "UTC", ["03-08 03:00", "03-15 03:00"]),
        ("0 0 4 * MON", "UTC", ["03-04 00:00", "03-09 00:00"]),
        ("@daily", "Africa/Maputo", ["03-03 22:00", "03-04 22:00"]),
        ("15m", "UTC", ["03-03 10:15", "03-03 10:30"]),
    ],
)
def test_schedules_have_their_usual_meaning(line, zone, following):
    schedule, tuesday = parse_schedule(line, ZoneInfo(zone)), datetime(2026, 3, 3, 10, 7, tzinfo=UTC)
    first = schedule.after(tuesday)
    assert [f"{moment:%m-%d %H:%M}" for moment in (first, schedule.after(first))] == following


@pytest.mark.parametrize("schedule", [{"ticker": "soon"}, {"ticker": "0 0 30 2 *"}, {"ticker": "0s"}, {"tikcer": "1m"}])
async def test_a_faulty_schedule_names_its_setting(new_jobs, schedule):
    with pytest.raises(SetupError, match="MAPLEDGER_SCHEDULE__TI"):
        new_jobs(schedule=schedule)


async def test_runs_missed_while_down_happen_once_after_the_start(database, new_jobs, working, monkeypatch):
    looks, run_module = asyncio.Queue(), scheduler.run_module

    async def look(*arguments):
        looks.put_nowait(await run_module(*arguments))

    async def until_all_have_looked():
        async with working(*runners), asyncio.timeout(20):
            for _ in runners:
                await looks.get()

    monkeypatch.setattr(scheduler, "run_module", look)
    runners = [new_jobs(schedule={"ticker": "0 0 1 1 *"}) for _ in range(2)]
    await until_all_have_looked()
    assert await notes(database) == []
    await database.run(text("UPDATE module_slots SET served_at = now() - interval '3 years'"))
    await until_all_have_looked()
    assert await notes(database) == ["tick"]


async def test_a_run_whose_process_died_happens_again(database, new_jobs, working):
    await database.run(text("INSERT INTO module_slots VALUES ('ticker', now(), gen_random_uuid(), now() + '0.5 s')"))
    async with working(new_jobs(schedule={"ticker": "0 0 1 1 *"})):
        assert await noted(database, 1) == ["tick"]


async def test_one_modules_failure_stops_no_other_and_records_are_pruned(database, new_jobs, monkeypatch):
    monkeypatch.setattr(slots, "KEPT_RUNS", 3)
    jobs = new_jobs()
    for _ in range(5):
        steps = await jobs.run_now(["broken", "ticker"])
    assert [(step.count, step.error) for step in steps] == [(0, "RuntimeError: Out of order"), (1, None)]
    assert [run.error for run in await slots.list_runs("broken").first(database, 10)] == [steps[0].error] * 3
    assert [step.name for step in await jobs.run_now()] == ["work_queue"]
    with refused("INVALID_INPUT") as caught:
        await jobs.run_now(["ticker", "nonsense"])
    assert "work_queue, all_modules, ticker, broken" in caught.value.message


async def test_a_sweep_misses_no_late_commit_and_repeats_nothing(database, monkeypatch):
    monkeypatch.setattr(sweeps, "STRETCH_ACTIONS", 2)
    (user,), seen = await new_users(database, 1), []
    for _ in range(2):
        await new_project(database)

    async def handle(transaction, stretch):
        if broken and stretch.project == 1:
            raise RuntimeError
        seen.extend((stretch.project, position) for position in range(stretch.after + 1, stretch.through + 1))
        return stretch.through - stretch.after

    broken = False
    async with database.transaction() as late:
        step = f"ARRAY[ROW({user.id}, 1, 'COMMENT', NULL, NULL, NULL, NULL, NULL, 'late')::step]"
        await late.run(text(f"SELECT write_steps(1, {step})"))
        for _ in range(5):
            await db.comment(database, user, 2, 1, "early")
        assert sum(await asyncio.gather(*(sweeps.sweep(database, "test", handle) for _ in range(3)))) == 5
    await db.comment(database, user, 2, 1, "last")
    broken = True
    with pytest.raises(RuntimeError):
        await sweeps.sweep(database, "test", handle)
    broken = False
    await sweeps.sweep(database, "test", handle)
    assert seen == [*((2, position) for position in range(1, 7)), (1, 1)]


async def test_watchers_see_a_lock_expire(database):
    await new_project(database, lock_seconds=1)
    async with running_site(database, with_jobs=True) as site, site.anonymous.subscribe(CHANGES, after=0) as opened:
        await (await site.client("user")).do("mapTask(project: 1, task: 1)")
        assert [action["state"] for action in await actions_through(opened, 2)] == ["LOCKED_FOR_MAPPING", "TO_MAP"]


async def test_only_old_retry_keys_are_forgotten(database):
    await new_project(database, key="old")
    await database.run(text("UPDATE retry_keys SET created_at = now() - interval '3 days'"))
    await new_project(database, key="new")
    await database.run(text("UPDATE retry_keys SET created_at = created_at - interval '25 hours'"))
    await run_jobs(database, "housekeeping")
    assert await database.values(text("SELECT key FROM retry_keys")) == ["new"]
