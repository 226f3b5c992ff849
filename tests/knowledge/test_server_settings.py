"""A PostgreSQL server whose owner has changed the defaults."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pumps
import pytest
from sqlalchemy import make_url

import nnes
from nnes.errors import KnowledgeError


@pytest.fixture
def altered(server, sql):
    def alter(setting):
        sql(f"ALTER DATABASE {make_url(server).database} SET {setting}", server)
        return nnes.KnowledgeBase(server)

    return alter


@pytest.fixture
def encoded(server, sql):
    url = make_url(server)
    name = f"{url.database}_encoded"

    def create(encoding):
        sql(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0", server)
        return nnes.KnowledgeBase(url.set(database=name).render_as_string(hide_password=False))

    yield create
    sql(f"DROP DATABASE {name} WITH (FORCE)", server)


def keeps_all(kb):
    kb.save("油泵", pumps.expert())
    return pumps.knowledge(kb.load("油泵")) == pumps.knowledge(pumps.expert()) and not kb.check().faults


@pytest.mark.parametrize("setting", ["extra_float_digits = 0", "client_encoding = LATIN1", "bytea_output = escape"])
def test_how_a_server_spells_values_changes_nothing(altered, setting):
    assert keeps_all(altered(setting))


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_writers_take_turns_at_any_isolation(altered, level):
    kb, expert = altered(f"default_transaction_isolation = '{level}'"), pumps.expert()
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: kb.save("pumps", expert).version, range(4))) == [1, 2, 3, 4]


def test_sql_ascii_holds_any_script(encoded):
    assert keeps_all(encoded("SQL_ASCII"))


def test_a_narrow_encoding_is_refused_before_training(encoded):
    with pytest.raises(KnowledgeError, match=r"LATIN1.*ENCODING 'UTF8'"):
        encoded("LATIN1").check_saving("pumps")


def test_a_read_only_server_is_refused_before_training(altered):
    with pytest.raises(KnowledgeError, match="read-only for you"):
        altered("default_transaction_read_only = on").check_saving("pumps")


def test_a_role_that_cannot_create_is_refused_before_training(server, sql):
    role = f"guest_{uuid.uuid4().hex}"
    sql(f"CREATE ROLE {role} LOGIN PASSWORD 'x'; REVOKE CREATE ON SCHEMA public FROM PUBLIC", server)
    theirs = make_url(server).set(username=role, password="x").render_as_string(hide_password=False)
    try:
        with pytest.raises(KnowledgeError, match="read-only for you"):
            nnes.KnowledgeBase(theirs).check_saving("pumps")
    finally:
        sql(f"DROP ROLE {role}", server)


def test_a_label_may_hold_nul(kb):
    labels = ["a\0b", "a\ufdd00b"]
    kb.save("odd", nnes.learn({"x": [0.5, 9.5] * 15, "y": labels * 15}, preset="paper", method="bp"))
    assert set(kb.load("odd").classes) == set(kb.load("odd").cases.table().frame["y"]) == set(labels)


def test_a_second_host_and_a_password_in_the_query_are_used(server):
    url = make_url(server)
    hosts = f"%2Fno-such-folder:{url.port},{url.host}:{url.port}"
    query = f"user={url.username}&password={url.password}&application_name=a@b"
    kb = nnes.KnowledgeBase(f"postgresql://{hosts}/{url.database}?{query}")
    assert keeps_all(kb)
    assert url.password not in repr(kb)
