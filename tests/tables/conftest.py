import math
import zipfile

import pytest

from nnes.tables import text
from nnes.tables.columns import Numbers, type_column
from nnes.tables.read import read_table
from nnes.tables.reading import Reading


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file."""

    def save(content, name="cases.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """Read text or bytes by way of a file."""
    return lambda content, expected=None, **reading: read_table(saved(content), Reading(**reading), expected)


@pytest.fixture(scope="session")
def typed():
    """A table's columns as lists of floats or labels, with None for a gap."""

    def values(column):
        if isinstance(column, Numbers):
            return [None if math.isnan(value) else value for value in column.values.tolist()]
        return [None if code < 0 else column.labels[code] for code in column.codes]

    return lambda table: {name: values(type_column(table, name)) for name in table.names}


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a few kilobytes span many batches."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 257)


@pytest.fixture
def open_document(tmp_path):
    """Save an ods file from the XML of its rows."""

    def save(rows):
        with zipfile.ZipFile(tmp_path / "cases.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f'<office:spreadsheet><table:table table:name="S">{rows}</table:table>')
        return tmp_path / "cases.ods"

    return save
