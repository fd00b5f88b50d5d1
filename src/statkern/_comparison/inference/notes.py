"""The notes of a report, each only where it applies."""

from collections.abc import Iterator

import numpy as np

from statkern._comparison.inference.result_columns import ModelPair, ResultColumns
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.verdicts import is_alpha_unattainable
from statkern._core.errors import format_argument, format_list
from statkern._core.inputs import Floats, Mask
from statkern._core.magnitudes import unit_of
from statkern._significance.student import t_inference
from statkern._table.column_names import get_unit_nouns, is_seed_name
from statkern._table.scores import AlignedScores

_MOST_NAMED = 3
_DROPPED_ALPHA = 0.01
_CLEAR_MAJORITY = 1.5  # wins less losses, in standard deviations of a fair coin's


def build_notes(
    columns: ResultColumns, scores: AlignedScores, pairs: list[ModelPair], settings: Settings
) -> tuple[str, ...]:
    return (
        *scores.notes,
        *(_describe_dropped_units(scores, pairs) if scores.is_paired else ()),
        *_describe_design(columns, scores, settings),
        *_describe_rows(columns, settings, scores.unit_header),
    )


def _describe_rows(columns: ResultColumns, settings: Settings, unit_header: str) -> Iterator[str]:
    """Where the parts of a row disagree, or could never have given a verdict."""
    unit, units = get_unit_nouns(unit_header)
    wins, losses = columns.wins.astype(float), columns.losses.astype(float)  # NaN if there are none
    identical = columns.ties == columns.n
    passes, passes_adjusted = columns.pvalue < settings.alpha, columns.pvalue_adjusted < settings.alpha
    supported = columns.supported_sign
    excludes = supported != 0
    has_interval = columns.interval != "none"
    advantage = np.where(columns.higher_is_better, 1, -1) * columns.gap
    split = (advantage * (wins - losses) < 0) & (
        passes | (abs(wins - losses) > _CLEAR_MAJORITY * np.sqrt(wins + losses))
    )
    split |= passes & (supported * columns.gap < 0)
    unreachable = is_alpha_unattainable(columns, settings) & ~identical
    adjusted = " after adjustment" if len(columns) > 1 and settings.adjust != "none" else ""
    remarks = [
        (identical, f"The scores are the same on every {unit} for {{}}."),
        (
            split,
            f"The mean and the typical {unit} disagree about who wins for {{}}: one model wins more often, and the "
            "other by larger margins.",
        ),
        (
            unreachable,
            f"The sample is too small for the test ever to reach alpha = {settings.alpha:g}{adjusted} for {{}}: too "
            f"few {units} differ.",
        ),
        (
            has_interval & passes & ~excludes,
            "The p-value and the interval disagree for {}: the p-value is under alpha, but the interval includes "
            "zero. A verdict needs both.",
        ),
        (
            has_interval & excludes & ~passes,
            "The p-value and the interval disagree for {}: the interval excludes zero, but the p-value is not under "
            "alpha. A verdict needs both.",
        ),
        (
            columns.is_guarded,
            f"There is no verdict for {{}}: the t-test's p-value is too small on skewed scores or very few {units}, "
            "and the test that allows for this does not pass after adjustment.",
        ),
        (
            has_interval & excludes & passes & ~passes_adjusted,
            "The adjusted p-value and the interval disagree for {}: the interval excludes zero, but only the p-value "
            f"allows for the {len(columns):,} comparisons.",
        ),
    ]
    return (text.format(_name_rows(columns, rows)) for rows, text in remarks if rows.any())


def _describe_dropped_units(scores: AlignedScores, pairs: list[ModelPair]) -> Iterator[str]:
    """Where a model scored differently on the units that its partner lacks."""
    missing = {metric: mask for metric, matrix in scores.matrices.items() if (mask := np.isnan(matrix.values)).any()}
    pairs = [pair for pair in pairs if pair.metric in missing]
    lacks = {metric: np.count_nonzero(mask, axis=1) for metric, mask in missing.items()}
    sides = [
        (pair.metric, *models) for pair in pairs for models in (pair[2:], pair[:1:-1]) if lacks[pair.metric][models[1]]
    ]
    found = []
    for metric, model, partner in sides:
        has, dropped = ~missing[metric][model], missing[metric][partner]
        found.append(_dropped_apart(scores.matrices[metric].values[model][has], dropped[has]))
    order = sorted(range(len(found)), key=lambda at: found[at][0])
    order = [at for at in order if found[at][0] < _DROPPED_ALPHA / len(found)]
    for at in order[:_MOST_NAMED]:
        (metric, model, partner), (_, count, on_dropped, on_kept) = sides[at], found[at]
        yield _describe_dropped(scores, metric, model, partner, count, on_dropped, on_kept)
    if len(order) > _MOST_NAMED:
        units = get_unit_nouns(scores.unit_header)[1]
        yield f"The dropped {units} also differ in {len(order) - _MOST_NAMED:,} more cases."


def _describe_dropped(
    scores: AlignedScores, metric: str, model: int, partner: int, count: int, on_dropped: float, on_kept: float
) -> str:
    unit, units = get_unit_nouns(scores.unit_header)
    digits = next((digits for digits in range(3, 17) if f"{on_dropped:.{digits}g}" != f"{on_kept:.{digits}g}"), 3)
    return (
        f"The dropped {units} scored differently from those kept: {scores.models[model]!r} has a mean {metric} of "
        f"{on_dropped:.{digits}g} on the {count:,} that {scores.models[partner]!r} lacks, and {on_kept:.{digits}g} "
        f"on the rest. The gap may not hold for every {unit}."
    )


def _dropped_apart(values: Floats, dropped: Mask) -> tuple[float, int, float, float]:
    """The p-value, the number dropped and the two means. The variance is pooled, so that one dropped unit counts."""
    gone, kept = values[dropped], values[~dropped]
    if not len(gone) or values.min() == values.max():
        return 1.0, 0, np.nan, np.nan
    scale = unit_of(values)
    variance = ((gone / scale).var() * len(gone) + (kept / scale).var() * len(kept)) / (len(values) - 2)
    error = np.sqrt(variance * (1 / len(gone) + 1 / len(kept))) * scale
    on_dropped, on_kept = float(gone.mean()), float(kept.mean())
    return float(t_inference(on_dropped - on_kept, error, len(values) - 2).pvalue), len(gone), on_dropped, on_kept


def _describe_design(columns: ResultColumns, scores: AlignedScores, settings: Settings) -> Iterator[str]:
    """Yield what the tests assume or leave out."""
    test, auto = format_argument("test", settings.test), format_argument("test", "auto")
    repeated = {model for matrix in scores.matrices.values() for model in matrix.repeats}
    if repeated and settings.test != "auto" and not columns.has_run_variance.any():
        yield (
            f"{test} ran on the averages and leaves out the variance between runs, so its verdicts are about these "
            f"runs. {auto} includes it."
        )
    elif repeated and (others := [name for index, name in enumerate(scores.models) if index not in repeated]):
        yield f"No variance between runs is known for {format_list(others)}, so the verdicts are about the runs given."
    if scores.is_paired and is_seed_name(scores.unit_header) and not settings.overlap and settings.friedman is None:
        unit, units = get_unit_nouns(scores.unit_header)
        yield (
            f"Runs are paired by {unit}, which assumes that the models shared their {units}. If they did not, pass "
            f"{format_argument('paired', False)}."
        )
    if settings.friedman is not None and scores.time_ranks is not None:
        yield "Friedman's test takes the periods as independent. Only the tests of the pairs allow for autocorrelation."
    if not settings.has_overall_difference:
        yield "Friedman's test finds no difference among the models, so no pair gets a verdict."


def _name_rows(columns: ResultColumns, rows: Mask) -> str:
    several_metrics = columns.metric[0] != columns.metric[-1]
    names = [
        f"{columns.model[row]!r} against {columns.baseline[row]!r}"
        + (f" on {columns.metric[row]}" if several_metrics else "")
        for row in np.flatnonzero(rows)[:_MOST_NAMED]
    ]
    if more := np.count_nonzero(rows) - len(names):
        names.append(f"{more:,} more")
    return format_list(names, quote=False)
