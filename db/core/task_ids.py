"""A task's id holds its project and its number, so that a project's tasks are one range of ids."""


def task_id(project: int, number: int) -> int:
    """The same as the SQL function of this name."""
    return project * 2**32 + number


def project_of(task: int) -> int:
    return task >> 32
