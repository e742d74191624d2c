"""Each rule that both Python and SQL need gives the same answer in both, for every input that it can tell apart."""

from dataclasses import replace
from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from psycopg import connect

from db import ActionKind, Refusal, TaskState
from db.access.rights import ProjectStatus
from db.core.task_ids import project_of, task_id
from db.mapping import rules
from db.mapping.kinds import KINDS, Trait, kinds_with
from db.mapping.model import Outcome
from tests.support.paper_project import PaperProject

TASK, ANN = PaperProject().tasks[1], PaperProject().participant("ann")
EITHER = (False, True)


@pytest.fixture(scope="module")
def sql(new_database):
    with new_database() as url, connect(url) as connection:
        yield lambda call, *values: connection.execute(f"SELECT {call}", values).fetchone()[0]


def test_which_tasks_can_be_checked(sql):
    for state, kind in product(TaskState, kinds_with(Trait.OUTCOME)):
        task = replace(TASK, state=state, outcome=Outcome(1, kind, 1, TaskState.TO_MAP))
        assert rules.is_checkable(task) == sql("is_checkable(%s, %s)", state, kind), (state, kind)


def test_the_ban_on_checking_ones_own_work(sql):
    for mapper, allowed in product((None, ANN.user, ANN.user + 1), EITHER):
        banned = rules.is_own_work(replace(TASK, mapped_by=mapper), replace(ANN, allow_self_checking=allowed))
        assert banned == sql("is_own_work(%s, %s, %s) IS TRUE", mapper, ANN.user, allowed)


def test_who_may_hold_a_lock(sql):
    for kind, status, may_map, may_check in product(kinds_with(Trait.TAKES_LOCK), ProjectStatus, EITHER, EITHER):
        rights = replace(ANN.rights, status=status, may_map=may_map, may_check=may_check)
        try:
            admitted = rules.admit(kind, replace(ANN, rights=rights)) is None
        except Refusal:
            admitted = False
        assert admitted == sql("may_hold_lock(%s, %s, %s, %s)", KINDS[kind].leaves, status, may_map, may_check)


@given(st.integers(1, 2**31 - 1), st.integers(1, 2**31 - 1))
@example(2**31 - 1, 2**31 - 1)
def test_task_ids(sql, project, number):
    assert task_id(project, number) == sql("task_id(%s, %s)", project, number)
    assert project_of(task_id(project, number)) == project
    for asked in (project, project - 1):
        assert sql("is_task_of(%s, %s)", task_id(project, number), asked) == (asked == project)


def test_the_table_of_kinds_is_whole_and_consistent():
    assert list(KINDS) == list(ActionKind)
    outcomes = set(kinds_with(Trait.OUTCOME))
    assert {*kinds_with(Trait.MAPPING), *kinds_with(Trait.VERDICT), *kinds_with(Trait.UNDOABLE)} <= outcomes
    assert outcomes <= set(kinds_with(Trait.MOVES)) & set(kinds_with(Trait.ENDS_LOCK))
