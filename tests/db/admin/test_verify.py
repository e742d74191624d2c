import pytest
from sqlalchemy import text

from db.admin.damage import Damage
from db.admin.verify import repair_project, verify
from db.mapping.tables import project_totals, task_heads
from tests.support.scene import mapped, new_scene
from tests.support.servers import mapledger

# Task 1 then has a value in every column but parent_id.
HISTORY = f"{mapped(1)}, bob CHECK, bob EXTEND, ann MAP 2, ann SPLIT 2, ann COMMENT 3"
OTHER_VALUE = {
    "Integer": "coalesce({}, 0) + 100",
    "BigInteger": "7",
    "Boolean": "NOT {}",
    "DateTime": "{} + interval '1 microsecond'",
    "task_state": "'DONE'",
    "action_kind": "'BAD'",
}


def damages():
    """The table, a statement that damages it in project 1, and what the report has to say."""
    for table, row in ((task_heads, "task_id = task_id(1, 1)"), (project_totals, "project_id = 1")):
        yield table.name, f"DELETE FROM {table.name} WHERE {row}", "missing"
        for column in table.columns:
            if not column.primary_key:
                value = OTHER_VALUE[getattr(column.type, "name", None) or type(column.type).__name__].format(
                    column.name
                )
                yield table.name, f"UPDATE {table.name} SET {column.name} = {value} WHERE {row}", f": {column.name} is "
    yield "task_heads", "UPDATE task_heads SET mapper_id = NULL", "mapper_id is None"
    stray = (
        "INSERT INTO task_heads (task_id, project_id, number, depth, priority) VALUES (task_id(1, 99), 1, 99, 0, 'f')"
    )
    yield "task_heads", stray, "should not exist"


async def test_verify_finds_each_kind_of_damage_and_repair_mends_it(database):
    scene = await new_scene(database)
    await scene.next_door()
    await scene.play(HISTORY)
    before = await scene.task(), await scene.progress()
    assert await verify(database) == []
    for table, statement, words in damages():
        await database.run(text(statement))
        (difference,) = await verify(database)
        assert (difference.project, difference.table, difference.count) == (1, table, 1), statement
        assert words in difference.examples[0]
        await repair_project(database, 1)
        assert await verify(database) == [], statement
    assert (await scene.task(), await scene.progress()) == before


async def test_everything_derived_can_be_dropped_and_rebuilt(database):
    scene = await new_scene(database)
    await scene.play(HISTORY)
    await database.run(text("TRUNCATE task_heads, project_totals"))
    assert [(found.table, found.count) for found in await verify(database)] == [
        ("task_heads", 8),
        ("project_totals", 1),
    ]
    await repair_project(database, scene.project)
    assert (await scene.play("bob GOOD")).action.position == 8
    assert await verify(database) == []


async def behind_the_guard(database, statement):
    async with database.transaction() as transaction:
        await transaction.run(text("SET LOCAL session_replication_role = replica"))
        await transaction.run(text(statement))


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("DELETE FROM actions WHERE position = 1", "position 1 is missing"),
        ("DELETE FROM actions WHERE position IN (2, 3)", "positions 2 to 3 are missing"),
        ("DELETE FROM actions WHERE position = 7", "position 7 is missing"),
        ("DELETE FROM actions WHERE position > 5", "positions 6 to 7 are missing"),
        ("DELETE FROM actions", "positions 1 to 7 are missing"),
        ("WITH texts AS (DELETE FROM action_texts) DELETE FROM actions WHERE position = 7", "position 7 is missing"),
        (
            "UPDATE actions SET previous = 5 WHERE position = 3",
            "position 3 follows 5 on task 1, but the log has 2 before it",
        ),
    ],
)
async def test_a_damaged_log_is_named_however_often_it_is_repaired(database, statement, words):
    scene = await new_scene(database)
    await scene.play(HISTORY)
    before = await scene.task(), await scene.progress()
    await behind_the_guard(database, statement)
    for _ in range(3):
        (damage,) = await verify(database)
        assert isinstance(damage, Damage) and damage.examples[0] == words
        await repair_project(database, scene.project)
    assert (await scene.task(), await scene.progress()) == before


@pytest.mark.slow
async def test_the_command_fails_on_a_lost_tail_also_after_more_work(database):
    scene = await new_scene(database)
    await scene.play(mapped(1))
    await behind_the_guard(database, "DELETE FROM actions WHERE position = 2")
    for task in (2, 3):
        result = mapledger("verify", "--repair", database_url=database.url)
        assert result.returncode == 1 and "position 2 is missing" in result.stdout, result
        assert "log is damaged: 1" in result.stdout and "1: repaired" not in result.stdout
        await scene.play(mapped(task))
