import pytest

from support.databases import every_database
from support.workspace import HAUL, Workspace

pytest.register_assert_rewrite("support.scenarios")

DATABASES = every_database()


def pytest_configure():
    if not HAUL.is_file():
        raise pytest.UsageError(f"There is no {HAUL}. Run ./dev build, or set HAUL to the binary.")


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(params=DATABASES)
def db(request, work):
    """A new database of each kind in support/databases."""
    kind = DATABASES[request.param]
    test = request.node.originalname
    variants = request.node.callspec.id.split("-")
    for name in [test, *(f"{test}[{variant}]" for variant in variants)]:
        if name in kind.DEVIATIONS:
            pytest.skip(kind.DEVIATIONS[name])
    with kind(work) as database:
        yield database
