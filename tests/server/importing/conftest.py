import pytest

from tests.support.tasking_manager import running_manager


@pytest.fixture
def manager():
    with running_manager() as manager:
        yield manager
