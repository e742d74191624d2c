import pytest

from tests.importing.manager import running_manager


@pytest.fixture
def manager():
    with running_manager() as manager:
        yield manager
