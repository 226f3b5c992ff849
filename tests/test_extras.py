"""A feature whose library is absent names the extra that brings it."""

import socket
import subprocess
import sys

import pumps
import pytest

import nnes

OPTIONAL = ["distributed", "matplotlib", "onnx", "pandas", "psycopg", "pyarrow", "sklearn"]


def plainly_installed(code, *arguments):
    """Run Python as if no extra were installed."""
    hiding = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL}))"
    return subprocess.run([sys.executable, "-c", f"{hiding}; {code}", *arguments], capture_output=True, text=True)


@pytest.fixture
def address():
    """A port that this test holds, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield "{}:{}".format(*held.getsockname())


@pytest.mark.parametrize(
    ("extra", "line"),
    [
        ("onnx", "export pumps -o pumps.onnx"),
        ("plot", "plot pumps -o pumps.png"),
        ("dask", "evaluate iris --scheduler tcp://{address}"),
        ("postgresql", "list --kb postgresql://{address}/team"),
    ],
)
def test_a_command_names_its_extra(extra, line, address, tmp_path):
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    words = line.format(address=address).split()
    done = plainly_installed("from nnes.shell.main import main; sys.exit(main(sys.argv[1:]))", *words)
    assert done.returncode == 1
    assert f"the '{extra}' extra" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.glob("pumps.*"))


def test_the_estimators_name_their_extra():
    assert "the 'sklearn' extra" in plainly_installed("import nnes.sklearn").stderr.splitlines()[-1]
