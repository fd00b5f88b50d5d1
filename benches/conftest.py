"""Collect a run's measurements, print them as one table of ratios, and save them on request."""

from pathlib import Path

import bench_record
import pytest

CASES = pytest.StashKey[dict]()
TITLE_WIDTH = 70


def pytest_addoption(parser):
    parser.addoption("--save", type=Path, metavar="FILE", help="merge this run into a JSON file of results")


def pytest_configure(config):
    config.stash[CASES] = {}
    if (path := config.getoption("--save", None)) and path.exists():
        saved, here = bench_record.load(path)["machine"], bench_record.describe_machine()
        if any(saved[key] != here[key] for key in ("hardware", "kernels")):
            raise pytest.UsageError(f"{path} is from {saved['hardware']} ({saved['kernels']}); delete it to start anew")


@pytest.fixture
def record(request):
    """A function that returns the case of a given title, made from the given fields if it is new."""
    file, cases = request.path.stem.removeprefix("test_"), request.config.stash[CASES]
    return lambda title, **fields: cases.setdefault((file, title), {"file": file, "title": title, **fields})


def pytest_terminal_summary(terminalreporter, exitstatus, config):
    if not config.stash[CASES]:
        return
    run = {"machine": bench_record.describe_machine(), "cases": list(config.stash[CASES].values())}
    _print_table(run, terminalreporter)
    if path := config.getoption("--save", None):
        if path.exists():
            selected = config.option.keyword or config.option.markexpr or any("::" in arg for arg in config.args)
            run = bench_record.merge(bench_record.load(path), run, whole_files=not selected and exitstatus == 0)
        bench_record.save(run, path)


def _print_table(run, terminal):
    table = bench_record.rows(run)
    width = min(TITLE_WIDTH, max((len(row.title) for row in table), default=0))
    terminal.section("each peer's time over statkern's")
    for row in table:
        ratios = [
            f"{ratio.peer} {bench_record.ratio_text(ratio)}" + (" MISSED" if ratio.target else " LOSS") * ratio.short
            for ratio in row.ratios
        ]
        line = f"{row.title:{width}} {row.ours:>10}  {', '.join(ratios)}"
        terminal.write_line(line, red=any(ratio.short for ratio in row.ratios))
    met, targets, losses = bench_record.tally(table)
    terminal.write_line(f"\n{met} of {targets} targets met; {losses} other losses. ~ is scaled from part of the job.")
    for name, value in run["machine"].items():
        terminal.write_line(f"{name}: {value}")
