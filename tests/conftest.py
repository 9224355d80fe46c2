import pytest

from support.workspace import HAUL, Workspace


def pytest_configure():
    if not HAUL.is_file():
        raise pytest.UsageError(f"There is no {HAUL}. Run ./dev build, or set HAUL to the binary.")


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
