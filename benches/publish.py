"""Write the tables and the chart of docs/benchmarks.md from a saved run.

usage: python benches/publish.py [RESULTS.json [PAGE.md]]
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

import bench_record
import numpy as np
from bench_record import figure, ratio_text
from matplotlib.figure import Figure

HERE = Path(__file__).parent
MARKER = "<!-- benches/publish.py writes everything below this line. -->"
CHART = "benchmarks.png"
LEAST_CASES_FOR_COLUMNS = 6
BLUE, ORANGE, GREY = "#2a6fb0", "#d95f02", "#666666"


def main(results=HERE / "results.json", page=HERE.parent / "docs" / "benchmarks.md"):
    run, page = bench_record.load(results), Path(page)
    rows = bench_record.rows(run)
    suites = grouped(rows, lambda row: row.file.replace("_", " "))
    met, targets, losses = bench_record.tally(rows)
    parts = [
        page.read_text("utf-8").partition(MARKER)[0] + MARKER,
        "## Machine",
        "\n".join(f"- {name.capitalize()}: {value}" for name, value in run["machine"].items()),
        "## Summary",
        f"{met} of {targets} targets are met. Of the ratios without a target, {losses} are under 1.",
        f"![Each case's lowest ratio, by suite]({CHART})",
        table(
            ["Suite", "Cases", "Targets met", "Lowest", "Median", "Highest"],
            [summary(name, members) for name, members in suites.items()],
        ),
        "## Missed targets and losses",
        listed([row._replace(ratios=short) for row in rows if (short := [r for r in row.ratios if r.short])]),
        "## Every case",
        *(section(name, members) for name, members in suites.items()),
    ]
    page.write_text("\n\n".join(parts) + "\n", "utf-8")
    chart(suites, run["machine"]["hardware"]).savefig(page.with_name(CHART), dpi=120)


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def lowest_ratios(rows):
    """Each timed case's ratio to its fastest contender."""
    return np.array([min(r.value for r in row.ratios) for row in rows if row.kind == "time" and row.ratios])


def summary(name, rows):
    met, targets, _ = bench_record.tally(rows)
    lowest = lowest_ratios(rows)
    spread = [f"{figure(pick(lowest))}×" if lowest.size else "" for pick in (min, median, max)]
    return [name, sum(row.kind != "mean" for row in rows), f"{met} of {targets}" if targets else "", *spread]


def section(name, rows):
    """A folded section. Many cases with the same peers get a column for each peer; the rest share one list."""
    by_peers = grouped(rows, lambda row: tuple(ratio.peer for ratio in row.ratios))
    grids = {peers: members for peers, members in by_peers.items() if len(members) >= LEAST_CASES_FOR_COLUMNS}
    rest = [row for row in rows if tuple(ratio.peer for ratio in row.ratios) not in grids]
    tables = [listed(rest)] if rest else []
    for peers, members in grids.items():
        lines = [[row.title, row.ours, *map(cell, row.ratios)] for row in members]
        tables.append(table(["Case", "statkern", *peers], lines))
    heading = f"<details><summary><b>{name}</b> (benches/test_{rows[0].file}.py)</summary>"
    return "\n\n".join([heading, *tables, "</details>"])


def listed(rows):
    lines = [[row.title, row.ours, "; ".join(f"{r.peer} {cell(r)}" for r in row.ratios)] for row in rows]
    return table(["Case", "statkern", "Ratios"], lines) if lines else "None."


def cell(ratio):
    return f"**{ratio_text(ratio)}**" if ratio.short else ratio_text(ratio)


def table(header, lines):
    escapes = str.maketrans({"|": r"\|", "~": r"\~", "<": "&lt;"})
    lines = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(str(text).translate(escapes) for text in line)} |" for line in lines)


def chart(suites, hardware):
    ratios = {name: lowest for name, rows in suites.items() if (lowest := lowest_ratios(rows)).size}
    picture = Figure(figsize=(8, 1.5 + 0.32 * len(ratios)), layout="constrained")
    ax = picture.subplots()
    for level, values in enumerate(ratios.values()):
        heights = level + np.random.default_rng(0).uniform(-0.25, 0.25, values.size)
        ax.scatter(values, heights, s=16, c=np.where(values < 1, ORANGE, BLUE), alpha=0.65, linewidths=0)
        ax.vlines(np.median(values), level - 0.38, level + 0.38, color="black")
    ax.axvline(1, color=GREY, linewidth=1, linestyle="--")
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(lambda value, _: f"{figure(value)}×")
    ax.xaxis.set_minor_formatter("")
    ax.set_yticks(range(len(ratios)), ratios)
    ax.set_ylim(len(ratios) - 0.4, -0.6)
    ax.set_xlabel("Fastest contender's time over statkern's (a dot is a case, a bar the median)")
    ax.set_title(f"statkern against the fastest contender in each case\n{hardware}", loc="left", fontsize=11)
    ax.grid(axis="x", alpha=0.25)
    ax.spines[["top", "right"]].set_visible(False)
    return picture


if __name__ == "__main__":
    main(*sys.argv[1:])
