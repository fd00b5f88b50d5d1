"""The models' own scores: mean ± sd, the best in bold, and marks for significant differences."""

import math
from collections import Counter
from collections.abc import Sequence

from statkern._comparison.results import ModelSummary, Ranking, Report, UnitScores
from statkern._reports import digits
from statkern._reports.content.methods import letter
from statkern._reports.content.phrases import (
    best_model,
    extent,
    find_consecutive_runs,
    is_adjusted,
    listed,
    sole_baseline,
    with_direction,
)
from statkern._reports.document import Cell, Column, Paragraph, Table

_MARKS = {"better": "*", "worse": "†"}
_REVERSED = {"better": "worse", "worse": "better"}
_MOST_LISTED = 12
_MIN_RANGE_LENGTH = 4  # fewer consecutive letters are no longer when listed
_MAX_GROUP_CELL_WIDTH = 48
_TRUNCATION_SUFFIX = " more"
_MODEL = Column("Model", numeric=False)


def means_line(report: Report, metric: str) -> Paragraph:
    """Each model's score on one metric, as a line of text."""
    summaries = _summaries(report, metric)
    places = digits.score_decimals(summary.mean for summary in summaries)
    means = {summary.model: digits.number(summary.mean, places) for summary in summaries}
    baseline = sole_baseline(report.rows)
    opening = f"Scores {_population(report, summaries)}" if any(row.n_dropped for row in report.rows) else "Scores"
    if len(means) <= _MOST_LISTED or baseline is None:
        return Paragraph(f"{opening}: {', '.join(f'{model} {mean}' for model, mean in means.items())}.")
    others = extent([s.mean for s in summaries if s.model != baseline], lambda mean: digits.number(mean, places))
    return Paragraph(f"{opening}: {baseline} {means[baseline]}, the others {others}.")


def score_table(report: Report) -> Table:
    """Models × metrics, marked against the baseline or, without one, against each metric's best model."""
    baseline, metrics = sole_baseline(report.rows), list(report.higher_is_better)
    columns = []
    for metric in metrics:
        reference = best_model(report, metric) if baseline is None else baseline
        columns.append(_score_cells(_summaries(report, metric), _marks(report, metric, reference)))
    rows = [[Cell(model), *(cells.get(model, Cell(digits.MISSING)) for cells in columns)] for model in report.models]
    spread = any(math.isfinite(summary.sd) for summary in report.summaries)
    title = f"{'Mean ± sd' if spread else 'Scores'} {_population(report, report.summaries)}"
    costs = [metric for metric in metrics if not report.higher_is_better[metric]]
    direction = "lower is better" if costs == metrics else "higher is better"
    if 0 < len(costs) < len(metrics):
        direction += f", but lower for {listed(costs)}"
    legend = _legend(report, rows, "the best" if baseline is None else baseline)
    return Table(f"{title} ({direction})", [_MODEL, *map(Column, metrics)], rows, legend)


def standings(report: Report, metric: str) -> Table:
    """Every model, best first, with the number of others that it is significantly better and worse than."""
    summaries = {summary.model: summary for summary in _summaries(report, metric)}
    decided = [row for row in report.rows if row.metric == metric and row.verdict != "inconclusive"]
    above = Counter(row.model if row.verdict == "better" else row.baseline for row in decided)
    below = Counter(row.baseline if row.verdict == "better" else row.model for row in decided)
    places = digits.score_decimals(summary.mean for summary in summaries.values())
    columns: dict[Column, dict[str, Cell]] = {}
    if isinstance(report, Ranking):
        order = list(report.mean_ranks)
        columns[Column("Mean rank")] = _rank_cells(report, {})
    else:
        order = sorted(summaries, key=lambda model: summaries[model].mean, reverse=report.higher_is_better[metric])
    columns[Column("Mean")] = {name: Cell(digits.number(s.mean, places), s.best) for name, s in summaries.items()}
    columns[Column("Better than")] = {model: Cell(str(above[model])) for model in order}
    columns[Column("Worse than")] = {model: Cell(str(below[model])) for model in order}
    legend = "Only significant differences are counted."
    if isinstance(report, Ranking):
        columns[Column("Groups", numeric=False)] = group_cells = _group_cells(report)
        legend += " Models that share a letter cannot be told apart."
        if any(cell.text.endswith(_TRUNCATION_SUFFIX) for cell in group_cells.values()):
            legend += f" Long lists are truncated; the result's groups field has all {len(report.groups):,} groups."
    rows = [[Cell(model), *(cells[model] for cells in columns.values())] for model in order]
    return Table(
        f"{with_direction(report, metric)}: {len(order):,} models, best first", [_MODEL, *columns], rows, legend
    )


def unit_table(ranking: Ranking, scores: UnitScores) -> Table:
    """Data sets × models, with the mean ranks below, marked against the first in rank."""
    order = list(ranking.mean_ranks)
    positions = [scores.models.index(model) for model in order]
    rows = []
    for index, unit in enumerate(scores.units):
        means, best = scores.mean[index].tolist(), scores.best[index].tolist()
        sds = [math.nan] * len(means) if scores.sd is None else scores.sd[index].tolist()
        places = digits.score_decimals(means, apart=1)
        rows.append([Cell(unit), *(Cell(_mean_and_sd(means[k], sds[k], places), best[k]) for k in positions)])
    ranks = _rank_cells(ranking, _marks(ranking, scores.metric, order[0]))
    rows.append([Cell("Mean rank"), *ranks.values()])
    unit, spread = ranking.protocol.unit, "" if scores.sd is None else ", mean ± sd over repeats"
    return Table(
        f"{with_direction(ranking, scores.metric)} by {unit}{spread}",
        [Column(unit[:1].upper() + unit[1:], numeric=False), *map(Column, order)],
        rows,
        _legend(ranking, rows, order[0]),
        footer=1,
    )


def _summaries(report: Report, metric: str) -> list[ModelSummary]:
    return [summary for summary in report.summaries if summary.metric == metric]


def _population(report: Report, summaries: Sequence[ModelSummary]) -> str:
    uneven = len({(summary.metric, summary.n) for summary in summaries}) > len({s.metric for s in summaries})
    units = f"{extent([summary.n for summary in summaries])} {report.protocol.units}"
    return f"over each model's own {units}" if uneven else f"over {units}"


def _mean_and_sd(mean: float, sd: float, places: int) -> str:
    return digits.number(mean, places) + (f" ± {digits.number(sd, places)}" if math.isfinite(sd) else "")


def _score_cells(summaries: Sequence[ModelSummary], marks: dict[str, str]) -> dict[str, Cell]:
    places = digits.score_decimals(summary.mean for summary in summaries)
    return {s.model: Cell(_mean_and_sd(s.mean, s.sd, places), s.best, marks.get(s.model, "")) for s in summaries}


def _rank_cells(ranking: Ranking, marks: dict[str, str]) -> dict[str, Cell]:
    best = min(ranking.mean_ranks.values())
    return {name: Cell(f"{rank:.2f}", rank == best, marks.get(name, "")) for name, rank in ranking.mean_ranks.items()}


def _group_cells(ranking: Ranking) -> dict[str, Cell]:
    group_indices: dict[str, list[int]] = {model: [] for model in ranking.mean_ranks}
    for index, group in enumerate(ranking.groups):
        for model in group:
            group_indices[model].append(index)
    return {model: Cell(_format_group_letters(indices)) for model, indices in group_indices.items()}


def _format_group_letters(indices: Sequence[int]) -> str:
    """Format ascending group `indices` as "a b d" or "a to d, f". Letters that exceed the cell's width are counted."""
    runs = find_consecutive_runs(indices)
    separator = ", " if any(len(run) >= _MIN_RANGE_LENGTH for run in runs) else " "
    parts: list[str] = []
    remaining_count, truncated = len(indices), ""
    for run in runs:
        is_range = len(run) >= _MIN_RANGE_LENGTH
        parts += [f"{letter(run[0])} to {letter(run[-1])}"] if is_range else map(letter, run)
        remaining_count -= len(run)
        text = separator.join(parts)
        if len(text) > _MAX_GROUP_CELL_WIDTH:
            return truncated
        if len(candidate := f"{text} and {remaining_count:,}{_TRUNCATION_SUFFIX}") <= _MAX_GROUP_CELL_WIDTH:
            truncated = candidate
    return separator.join(parts)


def _marks(report: Report, metric: str, reference: str | None) -> dict[str, str]:
    marks = {}
    for row in report.rows:
        if row.metric == metric and row.verdict != "inconclusive":
            if row.baseline == reference:
                marks[row.model] = _MARKS[row.verdict]
            elif row.model == reference:
                marks[row.baseline] = _MARKS[_REVERSED[row.verdict]]
    return marks


def _legend(report: Report, rows: Sequence[Sequence[Cell]], reference: str) -> str:
    used = {cell.mark for row in rows for cell in row}
    meanings = [f"{mark} significantly {verdict} than {reference}" for verdict, mark in _MARKS.items() if mark in used]
    level = f"{'adjusted ' * is_adjusted(report)}p < {report.protocol.alpha:.10g}"
    bold = "The best is in bold" if any(cell.bold for row in rows for cell in row) else "No best is marked"
    return bold + (f"; {', '.join(meanings)} ({level})." if meanings else ".")
