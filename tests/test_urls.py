"""URLs are only parsed here: nothing connects."""

from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy.dialects.postgresql.psycopg import dialect

from nnes.errors import UsageError
from nnes.urls import is_url, parse_url, without_password


def for_the_driver(text):
    _, options = dialect().create_connect_args(parse_url(text))
    return {name: str(value) for name, value in options.items()}


@pytest.mark.parametrize(
    "rest",
    [
        "db.example/plant?password=hush@hush",
        "db.example:5433/plant?user=a@b.example&password=hush@hush",
        "me:hush@db.example:5433/plant?application_name=a@b.example",
        "me@db.example/plant?password=hush+hush%26&sslmode=require",
        "me:hush@one.example:5432,two.example:5433/plant?target_session_attrs=read-write",
        "me:hush@[::1]:5432,two.example/plant",
        "me:hush%40@[::1]/my%20plant",
        "%2Fvar%2Frun%2Fpostgresql/plant",
        "/plant?host=/var/run&sslpassword=hush",
        "me:12?hush=hush@db.example/plant",
    ],
)
def test_a_url_is_read_as_libpq_reads_it_and_shown_without_its_password(rest):
    url = f"postgresql://{rest}"
    assert for_the_driver(url) == conninfo_to_dict(url)
    for line in (url, f"list --kb {url} --json", f"Cannot use '{url}'."):
        assert "hush" not in without_password(line)
        assert "plant" in without_password(line)


def test_only_the_password_is_taken_out():
    line = "backup postgresql://me:hush@one:5432/a?user=a@b.example --kb 'postgres://two:1/b?password=p@s s&port=2' -f"
    assert without_password(line) == line.replace(":hush", "").replace("p@s s", "")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("Z@/:?&#,[]+ '", min_size=1), st.booleans())
def test_any_password_is_read_whole_and_never_shown(password, escaped):
    url = f"postgresql://me:{quote(password) if escaped else password}@db.example:5433/plant?user=a@b.example"
    assert (parse_url(url).password, parse_url(url).host) == (password, "db.example")
    assert without_password(url) == "postgresql://me@db.example:5433/plant?user=a@b.example"
    assert "Z" not in without_password(f'list --kb "{url}"')


@pytest.mark.parametrize("rest", ["me:hush@hush/hush@db:port/plant", "db:port/plant?password=hush@hush:hush"])
def test_a_mistyped_url_is_refused_and_keeps_its_secret(rest):
    with pytest.raises(UsageError, match="must look like"):
        parse_url(f"postgresql://{rest}")
    assert "hush" not in without_password(f"list postgresql://{rest}")


def test_other_databases_keep_sqlalchemys_conventions():
    assert parse_url("sqlite:///C:/a@b/kb.db").database == "C:/a@b/kb.db"
    assert parse_url("mssql+pyodbc://me@db/plant?driver=ODBC+Driver").query == {"driver": "ODBC Driver"}
    assert not is_url("C:/kb.db")
