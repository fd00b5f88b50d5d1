import json
import shlex
from typing import NamedTuple

import pytest

from statkern._cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Shell:
    """Runs the command in this process, in an empty folder."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def write(self, name, header, *columns):
        """A CSV file from its header and columns, or from its whole text."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        rows = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
        path.write_text("\n".join([header, *rows]) + "\n", "utf-8")

    def run(self, line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *self._capsys.readouterr())

    def json(self, line):
        status, out, err = self.run(f"{line} --format json")
        assert (status, err) == (0, "")
        return json.loads(out, parse_constant=pytest.fail)

    def refusal(self, line):
        status, out, err = self.run(line)
        assert (status, out, err.count("\n")) == (2, "", 1), err
        return err


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path, capsys)
