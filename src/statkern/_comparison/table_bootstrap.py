"""The bootstrap of a table's columns: one column, two paired columns, or the two arms of an A/B test."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from statkern._comparison.results import Views, to_plain
from statkern._core.errors import InputError, format_argument, format_list
from statkern._core.inputs import Integers
from statkern._core.options import NAN_POLICIES, NanPolicy, check_choice
from statkern._core.seeds import Rng
from statkern._io.api import load_paths
from statkern._io.source import ReadOptions
from statkern._resampling import BootstrapResult, Quantile, TrimmedMean, bootstrap
from statkern._resampling.problems import StatisticLike
from statkern._table.adapters import as_table
from statkern._table.arms import check_independent_rows, split_arms
from statkern._table.column_classes import classify_columns
from statkern._table.selection import POSITION, ColumnSelection, as_list
from statkern._table.summary_rows import drop_summary_rows
from statkern._table.summary_statistics import find_summary_unit
from statkern._table.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROW_FIELDS = ("standard_error", "bias", "method", "n", "n_dropped")
_DESIGN_SENTENCES = {
    "denominator": "The column's sum is divided by that of {!r}.",
    "cluster": "Rows with one {!r} are drawn together.",
    "strata": "Each {!r} is resampled on its own.",
}


class ColumnEstimate(NamedTuple):
    """One column's result. `arm` is None without groups, and `baseline` is None if nothing is subtracted."""

    column: str
    arm: str | None
    baseline: str | None
    result: BootstrapResult[float]

    @property
    def pvalue_is_bound(self) -> bool:
        """Whether there is a p-value, and it is only an upper bound."""
        return self.baseline is not None and self.result.pvalue <= self.result.min_pvalue


@dataclass(frozen=True, repr=False)
class BootstrapReport(Views):
    """The outcome of `bootstrap_table`, with the views of a `Comparison`. `statistic` is in words."""

    estimates: Sequence[ColumnEstimate]
    statistic: str
    denominator: str | None
    relative: bool
    reading: str
    notes: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON."""
        rows = [
            {"column": each.column, "arm": each.arm, "baseline": each.baseline, "estimate": each.result.estimate}
            | dict(zip(("ci_low", "ci_high"), each.result.confidence_interval, strict=True))
            | {"pvalue": None if each.baseline is None else each.result.pvalue, "pvalue_is_bound": each.pvalue_is_bound}
            | {field: getattr(each.result, field) for field in _ROW_FIELDS}
            for each in self.estimates
        ]
        first = self.estimates[0].result
        protocol = {"statistic": self.statistic, "denominator": self.denominator, "relative": self.relative}
        protocol |= {name: getattr(first, name) for name in ("confidence_level", "alternative", "n_resamples", "seed")}
        return dict(to_plain({"rows": rows, "notes": self.notes, "protocol": protocol, "reading": self.reading}))

    def plot(self) -> Axes:
        """Draw the bootstrap distribution of each column, and return the first axes."""
        axes: Axes = import_module("statkern._reports.bootstrap_table").plot_estimates(self)
        return axes

    def _render(self, format: str) -> str:
        return str(import_module("statkern._reports.bootstrap_table").render_estimates(self, format))


def bootstrap_table(
    data: Any,
    *,
    column: str | Sequence[str] | None = None,
    group: str | None = None,
    arms: Sequence[object] | None = None,
    baseline: object = None,
    denominator: str | None = None,
    cluster: str | None = None,
    strata: str | None = None,
    statistic: StatisticLike = "mean",
    nan_policy: NanPolicy = "raise",
    rng: Rng = 0,
    encoding: str = "utf-8",
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    **options: Any,
) -> BootstrapReport:
    """Run `bootstrap` on the columns of a table or a file, as ``statkern bootstrap`` does.

    Parameters
    ----------
    data : table or path
    column : str or list of str, optional
        The values. By default, the only numeric column.
    group, arms : optional
        The column of an A/B test's arms, and two of them if it has more.
    baseline : optional
        The arm to subtract. Without `group`, a column that is paired with `column`.
    denominator, cluster, strata : str, optional
        The columns that hold these arguments of `bootstrap`. Without `cluster`, a column of identifiers that repeat,
        such as ``user_id``, is an error. ``cluster="row"`` states that the rows are independent, unless a column has
        that name.
    statistic, nan_policy, rng, **options
        As in `bootstrap`. The seed is fixed by default.
    encoding, decimal, header, sheet
        As in `read_table`.

    Returns
    -------
    BootstrapReport

    Examples
    --------
    >>> table = {"arm": ["control", "variant"] * 3, "revenue": [10, 14, 12, 15, 11, 19]}
    >>> stk.bootstrap_table(table, group="arm").estimates[0].result.estimate
    5.0
    """
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    table = as_table(load_paths(data, ReadOptions(encoding, decimal, header, sheet, options.get("workers"))), "data")
    is_by_row = cluster == POSITION and table.match_header(POSITION) is None
    given = {"group": group, "denominator": denominator, "cluster": None if is_by_row else cluster, "strata": strata}
    given |= {} if group is not None else {"baseline": baseline}  # type: ignore[dict-item]
    roles = {role: table.get_header(name, role) for role, name in given.items() if name is not None}
    if group is None and (arms is not None or (options.get("relative") and baseline is None)):
        parameter = "relative" if arms is None else "arms"
        remedy = (
            f"pass {format_argument('group', ...)}"
            + f", or a paired column as {format_argument('baseline', ...)}" * (arms is None)
        )
        raise InputError(
            f"{format_argument(parameter)} needs a gap between two arms", parameter=parameter, remedy=remedy
        )
    names = as_list(column, list(table.columns)) or table.metadata.scores
    headers = list(dict.fromkeys(table.get_header(name, "column") for name in names))
    values = [*headers, *(roles[role] for role in ("baseline", "denominator") if role in roles)] if headers else None
    selection = ColumnSelection(values, roles.get("group"), repeat=roles.get("strata"), cluster=roles.get("cluster"))
    table = drop_summary_rows(table, selection)
    if not headers:
        headers = classify_columns(table, [name for name in table.columns if name not in roles.values()]).values
        if len(headers) != 1:
            remedy = f"pass {format_argument('column', ...)} with one of {format_list(headers or table.columns, 10)}"
            raise InputError("cannot tell which column holds the values", parameter="column", remedy=remedy)
    reading, notes = (
        [f"Read {table.row_count:,} rows of {table.name}.", *table.metadata.parse_notes],
        [*table.metadata.notes],
    )
    parts: dict[str | None, Integers] = {None: np.arange(table.row_count)}
    if group is not None:
        parts = dict(split_arms(table, roles, arms, baseline, nan_policy).items())
        if blank_count := int(np.count_nonzero(table[roles["group"]].factorized.codes < 0)):
            notes.append(f"{blank_count:,} rows with no {roles['group']!r} were left out.")
    for arm, rows in parts.items():
        matrix = np.array([table[name].numbers.values[rows] for name in values or headers], np.float64)
        summary, summary_notes = find_summary_unit(matrix, lambda index, rows=rows: table.locate(rows[index], None))  # type: ignore[misc]
        parts[arm], notes = np.delete(rows, [] if summary is None else summary), notes + summary_notes
    if cluster is None:
        rows = np.concatenate(list(parts.values()))
        used_table = table if len(rows) == table.row_count else table.take(rows)
        check_independent_rows(used_table, [*headers, *roles.values()], "cluster", as_list(roles.get("group")))
    arm, baseline_name = parts if group is not None else (None, roles.get("baseline"))
    if baseline_name is not None:
        sizes = format_list([f"{name!r} ({len(rows):,} rows)" for name, rows in parts.items()], quote=False)
        reading.append("The columns are paired by row." if group is None else f"The arms are {sizes}.")
    reading += [sentence.format(roles[role]) for role, sentence in _DESIGN_SENTENCES.items() if role in roles]
    options |= {"statistic": statistic, "nan_policy": nan_policy, "rng": rng}
    estimates = [
        ColumnEstimate(name, arm, baseline_name, _resample(table, name, roles, list(parts.values()), options))
        for name in headers
    ]
    notes += [
        f"For {each.column!r}, {each.result.n_dropped:,} rows with a missing value were left out."
        for each in estimates
        if each.result.n_dropped
    ]
    description = "ratio" if denominator is not None else _describe_statistic(statistic)
    relative = bool(options.get("relative"))
    return BootstrapReport(estimates, description, roles.get("denominator"), relative, " ".join(reading), notes)


def _resample(
    table: Table, column: str, roles: dict[str, str], parts: list[Integers], options: dict[str, Any]
) -> BootstrapResult[float]:
    """Bootstrap one column. An error about an element of an array is raised for its cell."""
    cells = {"a": (column, parts[0])}
    if "baseline" in roles or len(parts) == 2:
        cells["b"] = roles.get("baseline", column), parts[-1]
    arguments: dict[str, Any] = {name: table.get_numbers(header)[rows] for name, (header, rows) in cells.items()}
    for role in roles.keys() & _DESIGN_SENTENCES:
        header = roles[role]
        values = table.get_numbers(header) if role == "denominator" else table[header].to_identifiers(role == "strata")
        arguments[role] = values[parts[0]] if len(parts) == 1 else tuple(values[rows] for rows in parts)
        cells |= {role: (header, parts[0])} | {f"{role}[{arm}]": (header, rows) for arm, rows in enumerate(parts)}
    try:
        return bootstrap(paired=len(parts) == 1, **arguments, **options)
    except InputError as error:
        if error.element is None or error.element.parameter not in cells:
            raise
        header, rows = cells[error.element.parameter]
        raise error.with_location(str(table.locate(rows[int(error.element.indices[0])], header))) from None


def _describe_statistic(statistic: StatisticLike) -> str:
    if isinstance(statistic, Quantile):
        return f"{statistic.q:g} quantile"
    if isinstance(statistic, TrimmedMean):
        return f"{statistic.cut:g} trimmed mean"
    name = statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "statistic")
    return {"var": "variance", "std": "standard deviation"}.get(name, name)
