"""A task is what it would be without the outcomes of everyone who has been reverted, each up to their revert."""

import random
from collections import Counter
from itertools import permutations

import pytest

import db
from db.admin.verify import verify_project
from db.mapping.tasks import list_sent_back
from db.reports.flags.flags import list_project_flags
from db.reports.flags.rules import FlagRule
from db.reports.flags.settings import set_flag_rule
from db.reports.statistics import get_efforts, get_task_statistics
from tests.support.scene import mapped, new_scene
from tests.support.workflow_model import Model
from tests.support.world import run_jobs

pytestmark = pytest.mark.asyncio(loop_scope="module")

SWEEPS = ("cache_builder", "data_cleaner")
VANDALISED = f"{mapped(1)}, bob CHECK, bob BAD, {mapped(1, by='cy')}, bob CHECK, bob GOOD"


async def efforts(scene):
    found = {
        name: (await get_efforts(scene.database, user.id, [user.id]))[user.id] for name, user in scene.users.items()
    }
    return {name: (e.mapped, e.checked, e.sent_back) for name, e in found.items() if e.mapped + e.checked + e.sent_back}


async def flagged(scene):
    flags = await list_project_flags(None).first(scene.database, 100, scene.project)
    return [(flag.position, flag.rule) for flag in flags[::-1]]


@pytest.mark.parametrize("swept_first", [True, False])
@pytest.mark.parametrize("order", list(permutations(["bob", "cy"])))
async def test_two_vandals_in_either_order(scene, order, swept_first):
    await scene.play(VANDALISED)
    if swept_first:
        await run_jobs(scene.database, *SWEEPS)
    for name in order:
        await scene.play(f"boss REVERT {name}")
        assert await verify_project(scene.database, scene.project) == []
    await run_jobs(scene.database, *SWEEPS)
    task = await scene.task()
    assert (task.state, await scene.credit()) == ("TO_CHECK", ("ann", None))
    assert await efforts(scene) == {"ann": (1, 0, 0)}
    statistics = (await get_task_statistics(scene.database, [task.id]))[task.id]
    assert (statistics.rounds, statistics.mappers, statistics.bad_verdicts) == (1, 1, 0)
    assert await flagged(scene) == [(2, "FAST_FINISH")]


@pytest.mark.parametrize("order", list(permutations(["ann", "bob"])))
async def test_a_second_revert_brings_back_nothing_of_the_first(scene, order):
    await scene.play(f"{mapped(1)}, cy CHECK, cy BAD, {mapped(1, by='bob')}, cy CHECK, cy GOOD")
    await run_jobs(scene.database, *SWEEPS)
    for name in order:
        await scene.play(f"boss REVERT {name}")
    assert ((await scene.task()).state, await scene.credit()) == ("TO_MAP", (None, None))
    assert await efforts(scene) == {}
    assert await list_sent_back(scene.users["ann"].id).first(scene.database, 10) == []


@pytest.mark.parametrize("order", list(permutations(["bob", "cy"])))
async def test_a_verdict_falls_only_with_the_mapping_that_it_judged(scene, order):
    """With cy's undos struck, bob's mapping stands again beneath a verdict that was given on ann's."""
    await scene.play(f"{mapped(1)}, boss CHECK, boss BAD, {mapped(1, by='bob')}, cy UNDO, cy UNDO")
    await scene.play("boss CHECK, boss GOOD")
    for name in order:
        await scene.play(f"boss REVERT {name}")
    assert ((await scene.task()).state, await scene.credit()) == ("DONE", ("ann", "boss"))


def generated_history(seed, tasks):
    """Requests that a plain model allows, and the model after them."""
    rng, model, requests = random.Random(seed), Model(tasks), []
    while len(requests) < 14 * tasks:
        user, number = rng.choice(["ann", "bob", "cy", "boss"]), rng.randint(1, tasks)
        steps = rng.choice([["MAP", "FINISH"], ["MAP", "UNMAPPABLE"], ["CHECK", "GOOD"], ["CHECK", "BAD"], ["UNDO"]])
        if rng.random() < 0.01:
            model.change_all(change := rng.choice(["MAPPED", "GOOD", "BAD", "RESET"]))
            requests.append(f"boss ALL {change}")
        elif model.allows(user, steps[0], number):
            for kind in steps:
                model.apply(user, kind, number)
                requests.append(f"{user} {kind} {number}")
    return ", ".join(requests), model


@pytest.mark.parametrize("seed", range(3))
async def test_generated_histories_in_both_orders_against_a_plain_model(shared_database, seed):
    ends = []
    culprits = random.Random(seed).sample(["ann", "bob", "cy", "boss"], 2)
    for order in (culprits, culprits[::-1]):
        scene, (history, model) = await new_scene(shared_database, 12), generated_history(seed, 12)
        await scene.play(history)
        await run_jobs(scene.database, *SWEEPS)
        for name in order:
            assert await scene.play(f"boss REVERT {name}") == model.revert(name)
        ends.append([((await scene.task(number)).state, *await scene.credit(number)) for number in model.tasks])
        assert ends[-1] == [(task.state, task.mapper, task.checker) for task in model.tasks.values()]
        await run_jobs(scene.database, *SWEEPS)
        found = await efforts(scene)
        parts = enumerate(("mapped", "checked", "sent_back"))
        assert +Counter({(name, part): found[name][i] for i, part in parts for name in found}) == model.credit()
        assert await verify_project(scene.database, scene.project) == []
    assert ends[0] == ends[1]


async def test_work_after_a_revert_counts(scene):
    await scene.play(f"{mapped(1)}, boss REVERT ann, {mapped(1)}, bob CHECK, bob GOOD, boss REVERT cy")
    assert ((await scene.task()).state, await scene.credit()) == ("DONE", ("ann", "bob"))


async def test_what_a_revert_has_restored_can_be_undone_again(scene):
    await scene.play(f"{mapped(1)}, cy UNDO, boss REVERT cy")
    assert (await scene.play("ann UNDO")).action.undoes == 2
    assert (await scene.task()).state == "TO_MAP"


async def test_a_revert_stops_nobody_who_maps_a_task_that_was_to_be_mapped(scene):
    await scene.play(f"{mapped(1)}, cy CHECK, cy BAD, bob MAP")
    assert await scene.play("boss REVERT ann") == 0
    assert (await scene.play("bob FINISH")).task.outcome.state_before is db.TaskState.TO_MAP


async def test_nobody_goes_on_checking_work_that_has_been_reverted(scene):
    await scene.play(
        f"{mapped(1)}, cy CHECK, cy BAD, {mapped(1, by='bob')}, ann CHECK, boss REVERT cy, boss REVERT bob"
    )
    assert ((await scene.task()).state, await scene.credit()) == ("TO_CHECK", ("ann", None))


async def test_a_reverted_verdict_counts_towards_no_flag(scene):
    for rule in (FlagRule.FAST_FINISH, FlagRule.SENT_BACK_OFTEN):
        await set_flag_rule(
            scene.database, scene.users["boss"], scene.project, rule, enabled=rule != "FAST_FINISH", threshold=2
        )
    await scene.play(f"{mapped(1)}, bob CHECK, bob BAD, {mapped(1)}, cy CHECK, cy BAD")
    await run_jobs(scene.database, *SWEEPS)
    assert await flagged(scene) == [(8, "SENT_BACK_OFTEN")]
    await scene.play("boss REVERT bob")
    assert (await flagged(scene), await efforts(scene)) == ([], {"ann": (2, 0, 1), "cy": (0, 1, 0)})


@pytest.mark.parametrize(("change", "mapper"), [("RESET", None), ("BAD", "ann")])
async def test_only_a_reset_ends_the_link_to_the_mapper(scene, change, mapper):
    await scene.play(f"{mapped(1)}, boss ALL {change}, boss ALL MAPPED, bob CHECK, bob BAD")
    await run_jobs(scene.database, *SWEEPS)
    assert await scene.credit() == (mapper, "bob")
    assert (await efforts(scene))["ann"] == (1, 0, int(bool(mapper)))
    assert len(await list_sent_back(scene.users["ann"].id).first(scene.database, 10)) == bool(mapper)
