import inspect
import os
import subprocess
import sys

import pytest

import statkern as stk
from statkern._cli.arguments import _COMMANDS, OPTIONS, format_option

NAME = "a_b & <c> $5% [red]"
COMMANDS = {
    "compare": "compare t.csv --models x,z",
    "rank": "rank t.csv --models x,z,y",
    "predictions": "predictions t.csv --label y --metrics brier",
    "bootstrap": "bootstrap t.csv --column x,z --baseline y",
}


@pytest.fixture(autouse=True)
def _table(shell):
    shell.write("t.csv", "y,x,z", [0, 1, 0, 1, 1, 0], [0.2, 0.6, 0.4, 0.7, 0.4, 0.1], [0.1, 0.9, 0.3, 0.8, 0.6, 0.2])


def python(*arguments, **settings):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False, **settings)


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_every_command_has_every_format_and_a_plot(shell, command):
    for format, sign in {"json": '"rows"', "markdown": "| ", "latex": r"\toprule", "html": "<html"}.items():
        status, out, err = shell.run(f"{command} --format {format}")
        assert (status, err) == (0, "")
        assert sign in out
    status, out, _ = shell.run(f"{command} --plot p.svg")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    assert "<svg" in (shell.folder / "p.svg").read_text("utf-8")


def test_a_header_stays_text(shell):
    shell.write("n.csv", f"{NAME}\x1b[2J", [1, 2, 4, 9])
    assert f"{NAME}\\x1b[2J" in shell.run("bootstrap n.csv").out
    assert "&lt;c&gt;" in shell.run("bootstrap n.csv --format html").out
    assert "\x1b" not in shell.refusal("bootstrap 'no\x1b[2J.csv'")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "COMMAND"),
        ("compare", "FILE"),
        ("compare t.csv --scor x", "--scor"),
        ("compare t.csv --format yaml", "--format must be one of"),
        ("compare t.csv --plot p.doc", ".png"),
        ("compare t.csv --plot none/p.png", "no directory 'none'"),
        ("compare t.csv --encoding rot13", "not an encoding"),
        ("compare t.csv --workers 0", "--workers must be"),
    ],
)
def test_a_slip_gets_one_line(shell, line, message):
    assert message in shell.refusal(line)


def test_without_the_extra_the_command_says_so(shell, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install ".[cli]"' in shell.refusal("compare t.csv")


@pytest.mark.parametrize(
    ("error", "status"),
    [(KeyboardInterrupt, 130), (MemoryError, 2), (ZeroDivisionError, 3), (ValueError, 3), (TypeError, 3)],
)
def test_no_failure_looks_like_a_verdict(shell, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("statkern.compare", fail)
    assert shell.run("compare t.csv --baseline x --require-better").status == status


def test_help_imports_nothing_heavy():
    done = python("-X", "importtime", "-m", "statkern", "compare", "--help")
    assert (done.returncode, "--require-better" in done.stdout) == (0, True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint({"numpy", "pyarrow"})


def test_a_pipe_is_read_with_no_data_frame_library(shell):
    done = python(
        "-X",
        "importtime",
        "-m",
        "statkern",
        "compare",
        "-",
        "--models",
        "x,z",
        input=(shell.folder / "t.csv").read_text(),
    )
    assert (done.returncode, "inconclusive" in done.stdout) == (0, True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported.isdisjoint({"pandas", "polars", "matplotlib", "scipy.stats"})


@pytest.mark.parametrize(
    ("command", "function"),
    {
        "compare": "compare",
        "rank": "rank_models",
        "predictions": "compare_predictions",
        "bootstrap": "bootstrap",
    }.items(),
)
def test_every_python_option_is_a_flag(command, function):
    parameters = inspect.signature(getattr(stk, function)).parameters.values()
    options = {parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY}
    flags = set(" ".join(_COMMANDS[command][2].values()).split()) | {"encoding", "decimal", "header", "sheet"}
    assert options - {"paired"} <= flags <= OPTIONS.keys()


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("score", "ndcg", "--score ndcg"),
        ("models", ..., "--models"),
        ("unit", "user id", "--unit 'user id'"),
        ("models", ["a", "b"], "--models a,b"),
        ("higher_is_better", False, "--lower-is-better"),
        ("higher_is_better", {"churn": False}, "--direction churn=lower"),
        ("header", False, "--no-header"),
        ("n_resamples", None, "--n-resamples"),
    ],
)
def test_format_option_gives_the_command_line_syntax(name, value, expected):
    assert format_option(name, value) == expected


def test_main_leaves_a_name_that_looks_like_an_argument_unchanged(shell):
    shell.write("n.csv", "user,model,folds=5", "aabb", "xyxy", [0.1, 0.2, 0.4, 0.3])
    assert "'folds=5' is not a known metric" in shell.refusal("compare n.csv")


def test_main_saves_a_plot_under_the_backend_of_a_notebook(shell):
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    for backend in ("inline", environment["MPLBACKEND"]):
        arguments = ["-m", "statkern", "compare", "t.csv", "--models", "x,z", "--plot", "p.svg"]
        done = python(*arguments, env=environment | {"MPLBACKEND": backend})
        assert (done.returncode, done.stderr) == (0, "")


CAPPED = """
import re, resource, sys
import statkern._comparison, statkern._io.formats, pyarrow.csv
from statkern._cli.main import main
used = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_AS, (used + int(sys.argv[1]), -1))
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.skipif(sys.platform != "linux" or "LD_PRELOAD" in os.environ, reason="needs Linux, and no sanitizer")
@pytest.mark.parametrize(("room", "status"), [(60_000_000, 2), (2_000_000_000, 0)])
def test_a_cap_on_memory_gives_a_message_and_no_crash(tmp_path, room, status):
    (tmp_path / "t.csv").write_text("a,b\n" + "0.5,0.25\n0.125,0.75\n" * 800_000)
    done = python("-c", CAPPED, str(room), "compare", str(tmp_path / "t.csv"), "--test", "paired_t", "--workers", "2")
    assert (done.returncode, "out of memory" in done.stderr) == (status, status == 2)
