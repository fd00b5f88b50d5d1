"""The one path from aligned scores to a result: create the rows, run the tests, decide, and describe."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Protocol

from statkern._comparison import results
from statkern._comparison.inference.notes import build_notes
from statkern._comparison.inference.paired_samples import build_paired_samples
from statkern._comparison.inference.result_columns import ModelPair, ResultColumns
from statkern._comparison.inference.samples import Sample, get_bootstrap_interval
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.summaries import build_protocol, get_unit_scores, summarize_models
from statkern._comparison.inference.test_registry import TESTS, Context
from statkern._comparison.inference.test_selection import SelectedTest, select_tests
from statkern._comparison.inference.unpaired_samples import build_unpaired_samples
from statkern._comparison.inference.verdicts import decide_verdicts
from statkern._core.progress import Report, reporting
from statkern._table.column_names import get_unit_nouns
from statkern._table.direction import Directions
from statkern._table.scores import AlignedScores

_STEPS_PER_ROW = 1000


class MetricSource(Protocol):
    """A metric that is not in the score matrices, because it gives no unit a score of its own."""

    def build_sample(self, pair: ModelPair, higher_is_better: bool, settings: Settings) -> Sample: ...

    def summarize(self, higher_is_better: bool) -> list[results.ModelSummary]: ...


class Pipeline:
    """The comparison of the `model_pairs` (by default those that `settings` asks for) on every metric."""

    def __init__(
        self,
        scores: AlignedScores,
        directions: Directions,
        settings: Settings,
        *,
        model_pairs: Sequence[tuple[int, int]] | None = None,
        other_metrics: Mapping[str, MetricSource] | None = None,
    ) -> None:
        self._scores, self._directions, self._settings = scores, directions, settings
        self._other_metrics = other_metrics or {}
        model_pairs = model_pairs or settings.list_model_pairs(scores.models)
        cells = [(metric, *pair) for metric in directions.higher_is_better for pair in model_pairs]
        self._pairs = [ModelPair(row, *cell) for row, cell in enumerate(cells)]
        self._score_pairs = [pair for pair in self._pairs if pair.metric in scores.matrices]

    def run_tests(self, fixed_test: SelectedTest | None = None) -> ResultColumns:
        """Fill in all that does not depend on the other rows, by `fixed_test` or else by each pair's selected test."""
        settings, units = self._settings, get_unit_nouns(self._scores.unit_header)[1]
        columns = ResultColumns(self._scores.models, self._pairs, self._directions.higher_is_better)
        with reporting(settings.progress, "compare") as report:
            done_count = 0
            for sample in self._build_samples():
                sample.describe(columns)
                for selected, part in [(fixed_test, sample)] if fixed_test else select_tests(sample, settings, units):
                    progress = _scale_progress(report, done_count, len(part.rows), len(columns))
                    _run_test(columns, part, selected, settings, progress)
                    done_count += len(part.rows)
        return columns

    def build_report[R: results.Report](self, kind: Callable[..., R], columns: ResultColumns, **extra_fields: Any) -> R:
        """Decide the verdicts, and return the result."""
        scores, directions, settings = self._scores, self._directions.higher_is_better, self._settings
        decide_verdicts(columns, settings)
        other_summaries = (source.summarize(directions[metric]) for metric, source in self._other_metrics.items())
        summaries = chain(summarize_models(scores, directions), *other_summaries)
        metric_order = {metric: index for index, metric in enumerate(directions)}
        return kind(
            rows=columns.to_rows(),
            notes=build_notes(columns, scores, self._score_pairs, settings),
            models=scores.models,
            higher_is_better=directions,
            protocol=build_protocol(columns, scores, self._directions, settings),
            reading=scores.reading,
            summaries=tuple(sorted(summaries, key=lambda summary: metric_order[summary.metric])),
            unit_scores=get_unit_scores(scores, directions),
            **extra_fields,
        )

    def compare(self) -> results.Comparison:
        return self.build_report(results.Comparison, self.run_tests())

    def _build_samples(self) -> Iterator[Sample]:
        directions = self._directions.higher_is_better
        build = build_paired_samples if self._scores.is_paired else build_unpaired_samples
        yield from build(self._scores, self._score_pairs, directions, self._settings)
        for pair in self._pairs if self._other_metrics else ():
            if (source := self._other_metrics.get(pair.metric)) is not None:
                yield source.build_sample(pair, directions[pair.metric], self._settings)


def _run_test(
    columns: ResultColumns, sample: Sample, selected: SelectedTest, settings: Settings, progress: Report
) -> None:
    entry, rows, needs_interval = TESTS[selected.test], sample.rows, not selected.has_bootstrap_interval
    outcome = entry.run(sample, Context(settings, progress if needs_interval else _ignore_progress, needs_interval))
    if selected.guard is not None:
        outcome = selected.guard(sample, outcome, settings)
    if selected.has_bootstrap_interval:
        outcome = outcome._replace(interval=get_bootstrap_interval(sample.resample(settings, progress), sample.scale))
    columns.test[rows], columns.test_name[rows], columns.reason[rows] = selected.test, entry.name, selected.reason
    columns.record_outcome(rows, outcome)
    progress(1, 1)


def _scale_progress(report: Report, done_count: int, row_count: int, total_count: int) -> Report:
    """Return the callback for the next `row_count` rows, so that one bar covers all of them."""
    start, steps, end = (_STEPS_PER_ROW * count for count in (done_count, row_count, total_count))
    return lambda done, total: report(start + steps * done // max(total, 1), end)


def _ignore_progress(done: int, total: int) -> None:
    pass
