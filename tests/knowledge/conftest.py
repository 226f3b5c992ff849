"""The store's tests run on a file, and on PostgreSQL where NNES_TEST_POSTGRES names a server (see .ci/postgres)."""

import os
import uuid

import pytest
from sqlalchemy import NullPool, create_engine, make_url

import nnes


def run_sql(location, statement):
    url = location.replace("postgresql:", "postgresql+psycopg:") if "://" in location else f"sqlite:///{location}"
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        result = connection.exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else None


@pytest.fixture
def server():
    """The URL of a new, empty database."""
    if not (url := os.environ.get("NNES_TEST_POSTGRES")):
        pytest.skip("NNES_TEST_POSTGRES is not set")
    name = f"nnes_{uuid.uuid4().hex}"
    run_sql(url, f"CREATE DATABASE {name}")
    yield make_url(url).set(database=name).render_as_string(hide_password=False)
    run_sql(url, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["file", "server"])
def location(request, tmp_path, monkeypatch):
    place = request.getfixturevalue("server") if request.param == "server" else str(tmp_path / "kb.db")
    monkeypatch.setenv("NNES_KB", place)
    return place


@pytest.fixture
def kb(location):
    return nnes.KnowledgeBase(location)


@pytest.fixture
def sql():
    """`sql(statement)` runs in the test's knowledge base, behind nnes's back."""
    return lambda statement, location=None: run_sql(location or os.environ["NNES_KB"], statement)
