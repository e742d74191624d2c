"""Given this history, when this request, then these actions. No database is involved."""

from dataclasses import replace
from datetime import timedelta

import pytest

from db.mapping import rules
from tests.support.paper_project import PaperProject
from tests.support.workflow_cases import ACCEPTED, CHECKING, DONE, FINISHED, MAPPING, REFUSED, SENT_BACK
from tests.support.world import refused


@pytest.mark.parametrize(("given", "when", "then"), ACCEPTED)
def test_accepted(given, when, then):
    project = PaperProject(given)
    step = project.decide(when)
    assert (step.task, step.kind, step.state or project.tasks[1].state) == (1, when.split()[1], then)
    assert step.previous == (None if step.kind == "COMMENT" else project.tasks[1].position)


@pytest.mark.parametrize(("given", "when", "code"), REFUSED)
def test_refused(given, when, code):
    project = PaperProject(given)
    with refused(code):
        project.decide(when)


@pytest.mark.parametrize(("given", "undone"), [(FINISHED, 2), (DONE, 4), (f"{DONE}, bob UNDO", 2)])
def test_an_undo_names_the_last_outcome_that_stands(given, undone):
    assert PaperProject(given).decide("cy UNDO").undoes == undone


@pytest.mark.parametrize(
    ("given", "who", "then"),
    [
        ("", "ann", "MAP COMMENT"),
        (MAPPING, "ann", "FINISH RELEASE EXTEND UNMAPPABLE SPLIT COMMENT"),
        (MAPPING, "bob", "COMMENT"),
        (MAPPING, "boss", "RELEASE COMMENT"),
        (FINISHED, "ann", "UNDO COMMENT"),
        (FINISHED, "cy", "CHECK UNDO COMMENT"),
        (CHECKING, "bob", "GOOD BAD RELEASE EXTEND SPLIT COMMENT"),
        (SENT_BACK, "bob", "MAP UNDO COMMENT"),
    ],
)
def test_allowed_actions(given, who, then):
    project = PaperProject(given)
    assert rules.allowed_actions(project.tasks[1], project.participant(who)) == then.split()


def test_an_overdue_lock_blocks_nobody():
    project = PaperProject(MAPPING)
    late = replace(project.participant("bob"), now=project.now + timedelta(hours=1))
    assert rules.allowed_actions(project.tasks[1], late) == ["MAP", "COMMENT"]
    assert rules.expire(project.tasks[1]).state == "TO_MAP"
