"""A database's URL: its parts, and how it is shown. Both rest on one reading of where the password ends.

SQLAlchemy's own parser ends a password at its first @, finds a user name in a query, and takes only one host.
"""

import os
import re
from pathlib import PurePath
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, unquote

from nnes.errors import UsageError

if TYPE_CHECKING:
    from sqlalchemy import URL

POSTGRESQL = ("postgresql", "postgres")

_HOST = r"(\[[^\]/@]*\]|[^\[\]:/?@,]*)(?::(\d*))?"
_ADDRESS = re.compile(  # all that comes before the query; people type passwords with @, / and ? left bare
    r"(?P<scheme>[\w+]+)://(?>(?P<user>[^:/]*)(?::(?P<password>.*))?@|)"  # to the last @, even if no host follows
    rf"(?P<hosts>{_HOST}(?:,{_HOST})*)(?:/(?P<database>[^?]*))?",
    re.DOTALL,
)
_SECRET = re.compile(r"([?&;](?:\w*(?:password|passwd|pwd|secret|token)|odbc_connect)=).*?(?=&\w+=|\Z)", re.I | re.S)
_IN_TEXT = re.compile(r"""(?<=(['"]))[\w+]+://.*?(?=\1(?:\W|\Z)(?![^\s'"]*@))|(?<![\w+])[\w+]+://\S*""")


def is_url(text: str) -> bool:
    """Whether a text is meant as a URL. `C:/data` is not."""
    return bool(re.match(r"[\w+]{2,}:/", text))


def parse_url(text: str) -> "URL":
    """The URL for SQLAlchemy. Show `without_password(text)`, never the result, whose query may hold a password."""
    from sqlalchemy import URL

    address, query = _split(text)
    if address is None:
        raise UsageError("A database's URL must look like postgresql://user@host:5432/database.")
    user, password, database = (address[part] and unquote(address[part]) for part in ("user", "password", "database"))
    url = URL.create(address["scheme"], user or None, password, database=database)
    for_libpq = url.get_backend_name() in POSTGRESQL
    url = url.update_query_pairs(parse_qsl(query.replace("+", "%2B") if for_libpq else query))  # its + is no space
    hosts, ports = zip(*map(_host_and_port, address["hosts"].split(",")), strict=True)
    if len(hosts) == 1:
        return url.set(host=hosts[0] or None, port=int(ports[0]) if ports[0] else None)
    if not for_libpq:
        raise UsageError("Only a postgresql:// URL can name several hosts.")
    return url.update_query_dict({"host": ",".join(hosts), "port": ",".join(ports), **url.query})


def sqlite_uri(path: PurePath, mode: str) -> str:
    """What opens an absolute path. `Path.as_uri` would make a Windows share's server a host, which SQLite refuses."""
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{'' if name.startswith('/') else '/'}{name}?mode={mode}"


def without_password(line: str) -> str:
    """A URL, or a line of text with URLs in it, fit to be shown or kept."""
    whole = is_url(line) and line.count("://") == 1 and _split(line)[0]  # a URL by itself may have spaces
    return _censored(line) if whole else _IN_TEXT.sub(lambda found: _censored(found[0]), line)


def _censored(url: str) -> str:
    address, _ = _split(url)
    if address is None:  # a mistyped URL loses all that might be a password
        return re.sub(r"(://[^:/]*):.*(?=@)", r"\1", _SECRET.sub(r"\1", url), count=1, flags=re.S)
    if address["password"] is not None:
        url = url[: address.end("user")] + url[address.end("password") :]
    return _SECRET.sub(r"\1", url)


def _split(text: str) -> tuple[re.Match[str] | None, str]:
    """The address and the query. The query starts at the first `?name=` that follows a whole address."""
    for mark in re.finditer(r"\?(?=\w+=|\Z)", text):
        address, query = _ADDRESS.fullmatch(text[: mark.start()]), text[mark.end() :]
        # With no database named before it, the mark may be in a password, as in me:p@ss?x=1@host.
        could_be_password = "@" in query and not re.search(r"(^|&)(user|\w*password)=", query)
        if address and (address["database"] is not None or not could_be_password):
            return address, query
    return _ADDRESS.fullmatch(text), ""


def _host_and_port(text: str) -> tuple[str, str]:
    host, port = re.findall(_HOST, text)[0]
    return unquote(host.strip("[]")), port
