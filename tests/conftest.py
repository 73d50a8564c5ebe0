import pytest
from hypothesis import HealthCheck, settings

from semalign_core.store.database import Store

settings.register_profile(
    "seeded", derandomize=True, max_examples=80, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    """Keep every test away from the user's own database."""
    path = tmp_path / "test.db"
    monkeypatch.setenv("SEMALIGN_DB", f"sqlite:///{path}")
    return path


@pytest.fixture
def store(database):
    opened = Store()
    yield opened
    opened.close()
