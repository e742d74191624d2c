"""The states that a task can be in. states.sql says how they follow from its actions."""

from enum import StrEnum


class TaskState(StrEnum):
    """The order is fixed: a packed snapshot holds indexes into it."""

    TO_MAP = "TO_MAP"
    LOCKED_FOR_MAPPING = "LOCKED_FOR_MAPPING"
    TO_CHECK = "TO_CHECK"
    LOCKED_FOR_CHECKING = "LOCKED_FOR_CHECKING"
    DONE = "DONE"
    UNMAPPABLE = "UNMAPPABLE"
    SPLIT = "SPLIT"
