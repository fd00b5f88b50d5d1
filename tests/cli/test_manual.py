"""Every `console` block in the manual runs, and prints what it shows.

``cat FILE`` writes the text that it shows, ``...`` matches anything, and ``echo $?`` gives the last status. Commands
that set up or test the project are left to CI.
"""

import doctest
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from statkern._cli.arguments import OPTIONS, format_option

ROOT = Path(__file__).parents[2]
PAGES = [
    path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "\n$ statkern " in path.read_text("utf-8")
]


def commands_of(page):
    for block in re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text("utf-8")):
        for entry in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
            yield entry.split("\n", 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_console_examples(shell, capsys, monkeypatch, page):
    status = None
    for line, shown in commands_of(page):
        program, *arguments = shlex.split(line, comments=True)
        if program == "cat":
            (shell.folder / arguments[0]).write_text(shown, "utf-8")
            continue
        if program == "statkern":
            status, out, err = shell.run(shlex.join(arguments))
            printed = out + err
            assert status in (0, 1) or shown.startswith("statkern: "), f"{line}\n{printed}"
        elif line == "echo $?":
            printed = f"{status}\n"
        elif line.startswith("python examples/demo.py"):
            monkeypatch.setattr(sys, "argv", arguments)
            runpy.run_path(str(ROOT / arguments[0]), run_name="__main__")
            printed = capsys.readouterr().out
        else:
            continue
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown or doctest.OutputChecker().check_output(shown, printed, flags), f"{line}\n{printed}"


def test_the_manual_has_every_option():
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    assert [option for option in OPTIONS if not re.search(rf"`{format_option(option)}(?![\w-])", page)] == []
