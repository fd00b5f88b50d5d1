import pytest

import statkern as stk
from statkern._io.formats import read_file
from statkern._io.source import ReadOptions


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write text or bytes to a file in an empty working directory, and return its name."""
    monkeypatch.chdir(tmp_path)

    def write_file(content, name="t.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_file


@pytest.fixture
def read(write):
    """Write a file and read it as the internal table, which knows its rows' locations."""
    return lambda content, name="t.csv", **options: read_file(write(content, name), ReadOptions(**options))[0]


@pytest.fixture
def cells(write):
    """Write a file and return the columns that `read_table` gives, as lists."""
    return lambda content, name="t.csv", **options: stk.read_table(write(content, name), **options).to_pydict()
