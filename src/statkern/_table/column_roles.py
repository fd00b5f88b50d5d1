"""Assign each column its role. A role that is not given is inferred only if the data confirm it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statkern._core.errors import InputError, PairingError, format_argument, format_list, request_argument
from statkern._table import column_names
from statkern._table.arms import check_independent_rows
from statkern._table.column_classes import classify_columns
from statkern._table.column_names import is_fold_name, is_index_name, is_model_name, is_repeat_name
from statkern._table.columns import combine_codes
from statkern._table.selection import MAX_MODELS, POSITION, ColumnSelection, as_list, check_model_count, select_models
from statkern._table.table import Table


@dataclass(frozen=True, kw_only=True)
class ColumnRoles:
    """Headers by role. A wide table has no `model`, and its `scores` are the models. No `unit` pairs by position.

    `metric` is a column that names each row's metric, and `metric_names` are those to keep. In a wide table without
    that column, `metric_names` has the name of the only metric.
    """

    model: str | None
    scores: list[str]
    unit: list[str]
    repeat: str | None
    cluster: str | None
    metric: str | None
    metric_names: list[str]
    unused_identifiers: list[str]

    @property
    def keys(self) -> list[str]:
        """The columns of identifiers in use."""
        single = (self.model, self.repeat, self.cluster, self.metric)
        return list(dict.fromkeys([*self.unit, *(header for header in single if header is not None)]))


def assign_roles(table: Table, selection: ColumnSelection) -> ColumnRoles:
    headers = list(table.columns)
    by_position = as_list(selection.unit) == [POSITION] and table.match_header(POSITION) is None
    unit = [] if by_position else [table.get_header(name, "unit") for name in as_list(selection.unit, headers)]
    repeat = None if selection.repeat is None else table.get_header(selection.repeat, "repeat")
    cluster = table.get_header(selection.cluster, "cluster") if isinstance(selection.cluster, str) else None
    model = None if selection.model is None else table.get_header(selection.model, "model")
    score_names = as_list(selection.score, headers)
    matches = [] if table.has_model_keys else [table.match_header(name) for name in score_names]
    scores = list(dict.fromkeys(header for header in matches if header is not None))
    named = [header for header in (*unit, repeat, model, *scores) if header is not None]
    if len(set(named)) < len(named):
        raise InputError(f"the column {max(named, key=named.count)!r:.60} is given two roles")
    free = [header for header in headers if header not in (*named, cluster, *selection.reserved)]
    model_names = as_list(selection.models, headers)
    lists_columns = bool(model_names) and model is None and not scores and all(map(table.match_header, model_names))
    is_wide = lists_columns or table.has_model_keys
    if is_wide:
        candidates = [header for header in free if header or table.has_model_keys]
        scores = [candidates[index] for index in select_models(candidates, selection)]
        free = [] if table.has_model_keys else [header for header in free if header not in scores]
    elif model is None and not scores and len(free) > 1.05 * MAX_MODELS:
        check_model_count(len(free), " columns", f"select some with {format_argument('models', ...)}")
    metric = next((h for h in free if column_names.is_metric_column_name(h) and not table[h].is_numeric), None)
    free = [header for header in free if header != metric]
    identifiers, numeric = ([], []) if scores and unit and (model or is_wide) else classify_columns(table, free)
    if model is None and not is_wide:
        must_be_long = bool(scores) or len(numeric) == 1
        model = _infer_model(table, identifiers, numeric, unit, selection, must_be_long=must_be_long)
        identifiers, numeric = ([header for header in own if header != model] for own in (identifiers, numeric))
    within = [header for header in (model, repeat, metric) if header is not None]
    if model is not None and not unit and len(numeric) + len(scores) > 1 and all(map(is_index_name, identifiers)):
        keys = [header for header in numeric if is_numeric_key(table, header, within)]
        if len(keys) == 1:
            identifiers, numeric = identifiers + keys, [header for header in numeric if header not in keys]
    metric_names = [str(name) for name in score_names if table.has_model_keys or table.match_header(name) is None]
    if metric_names and metric is None and (model is not None or metric_names[1:] or len(scores or numeric) < 2):
        table.get_header(metric_names[-1], "score")
    if not scores:
        scores = _infer_score(numeric) if model is not None else _select_model_columns(table, free, numeric, selection)
    if metric is not None and model is not None and len(scores) > 1:
        metric = None
    identifiers = [header for header in identifiers if header not in scores]
    if not unit and not by_position and not selection.paired:
        unit = _infer_unpaired_unit(table, identifiers, within, [*scores, *within, *filter(None, [cluster])], cluster)
    elif not unit and not by_position:
        unit = _infer_unit(table, identifiers, model, within, has_folds=selection.folds is not None and repeat is None)
    if not unit and repeat is not None:
        raise request_argument(f"{format_argument('repeat', repeat)} averages within units", "unit", "to name them")
    return ColumnRoles(
        model=model,
        scores=scores,
        unit=unit,
        repeat=repeat,
        cluster=cluster,
        metric=metric,
        metric_names=metric_names,
        unused_identifiers=[header for header in identifiers if header not in unit and not is_index_name(header)],
    )


def is_numeric_key(table: Table, header: str, within: Sequence[str]) -> bool:
    """Return whether numbers act as unit identifiers: the models share them, and no model has one twice."""
    column = table[header]
    is_plausible = column.is_integer or column_names.is_identifier_name(header) or len(column) >= 20
    return is_plausible and 3 * column.unique_count <= 2 * len(column) and _is_unique_key(table, [header, *within])


def _is_unique_key(table: Table, headers: Sequence[str]) -> bool:
    if table[headers[0]].is_distinct:
        return True
    is_present = table[headers[0]].factorized.codes >= 0
    codes = combine_codes([table[header].factorized.codes for header in headers])
    return bool(np.bincount(codes[is_present]).max(initial=0) <= 1)


def _infer_model(
    table: Table,
    identifiers: list[str],
    numeric: list[str],
    unit: list[str],
    selection: ColumnSelection,
    *,
    must_be_long: bool,
) -> str | None:
    """Return the column of model names, or None for a wide table."""
    if selection.baseline is not None and not must_be_long and table.match_header(selection.baseline) in numeric:
        return None
    repeating = [h for h in identifiers if not table[h].is_distinct and table[h].unique_count > 1]
    named = [header for header in identifiers if is_model_name(header)]
    if len(named) == 1 and table[named[0]].is_distinct and table[named[0]].unique_count > 1:
        if not must_be_long and (unit or column_names.tokenize_name(named[0])[-1].endswith("s")):
            return None  # a corner cell such as "Estimators:" describes the headers beside it
        if must_be_long and table[named[0]].unique_count < table.row_count:
            return named[0]  # merged cells, which are reported as empty
        cause = f"the table has one row for each value of {named[0]!r}, but a test needs many scores of each model"
        advice = f"if each other column is a unit, or {format_argument('unit', named[0])} if the rows are the units"
        raise request_argument(cause, "model", advice, named[0])
    # Numbers such as versions name the models only if the units repeat with them. Otherwise they are scores or counts.
    numbered = [header for header in numeric if is_model_name(header) and not table[header].is_distinct]
    units = [header for header in (*unit, *repeating) if not table[header].is_distinct]
    units = sorted(units, key=lambda header: table[header].unique_count)[-1:]
    candidates = [header for header in named if header in repeating] or named
    candidates += [header for header in numbered if any(_is_crossed(table, header, other) for other in units)]
    if len(candidates) != 1 and (selection.models is not None or selection.baseline is not None):
        small = [header for header in (*repeating, *numbered) if table[header].unique_count <= MAX_MODELS]
        candidates = [header for header in small if _has_models(table, header, selection)] or candidates
    is_confirmed = True
    if not candidates and must_be_long:
        candidates = [header for header in repeating if not column_names.is_identifier_name(header)] or [
            h for h in repeating if column_names.normalize_column_name(h) in ("run", "name", "group", "level0")
        ]
        candidates, is_confirmed = candidates + numbered, not numbered
    if len(candidates) == 1 and is_confirmed:
        return candidates[0]
    if options := candidates or (must_be_long and [header for header in identifiers if header]):
        advice = f"with one of {format_list(options)}, or {format_argument('models', ...)} if each model has a column"
        raise request_argument("cannot tell which column names the models", "model", advice)
    if selection.score is not None and must_be_long:
        raise request_argument("no column names the models", "models", "if each model has a column")
    return None


def _is_crossed(table: Table, header: str, other: str) -> bool:
    """Return whether most combinations of the labels of two columns occur."""
    combination_count = int(combine_codes([table[h].factorized.codes for h in (header, other)]).max()) + 1
    return 4 * combination_count >= 3 * table[header].unique_count * table[other].unique_count


def _has_models(table: Table, header: str, selection: ColumnSelection) -> bool:
    labels = table[header].get_unique_labels()
    requested = (*as_list(selection.models, labels), *as_list(selection.baseline))
    return {str(name).strip().casefold() for name in requested} <= {label.strip().casefold() for label in labels}


def _select_model_columns(table: Table, free: list[str], numeric: list[str], selection: ColumnSelection) -> list[str]:
    if selection.models is not None:
        return [free[index] for index in select_models(free, selection)]
    baseline = None if selection.baseline is None else table.match_header(selection.baseline)
    headers = list(filter({*numeric, baseline}.__contains__, free))
    if sum(not table[header].is_integer for header in headers) > 1:  # class labels beside fractional scores
        headers = [h for h in headers if h == baseline or not (column_names.is_label_name(h) and table[h].is_integer)]
    context = f" among the columns {format_list(filter(None, table.columns))}"
    check_model_count(len(headers), context, f"name them with {format_argument('models', ...)}")
    return headers


def _infer_score(numeric: list[str]) -> list[str]:
    if not numeric:
        raise request_argument("no column holds scores: each is empty, text or identifiers", "score", "if one does")
    if len(numeric) > 1:
        advice = f"with one or several of {format_list(numeric, 10)}"
        raise request_argument("cannot tell which column holds the scores", "score", advice)
    return numeric


def _infer_unpaired_unit(
    table: Table, headers: list[str], within: list[str], used_headers: list[str], cluster: str | None
) -> list[str]:
    """Return a column that tells a model's rows apart, if there is one. No pairing depends on it."""
    headers = [header for header in headers if not is_index_name(header) and not table[header].is_missing.any()]
    keys = [header for header in headers if _is_unique_key(table, [header, *within])]
    if cluster is None:
        check_independent_rows(table, used_headers, "unit", within)
    if keys:
        return [_check_not_step(max(keys, key=_rank_unit_name))]
    tests = is_repeat_name, is_fold_name, column_names.is_step_name
    repeats = [header for header in headers if any(test(header) for test in tests) and table[header].unique_count > 1]
    if repeats and cluster is None:
        cause = f"a model has several rows for each value of {repeats[0]!r}, which are not independent"
        advice = f"with the column of independent units, and {format_argument('repeat', ...)} if another repeats them"
        raise request_argument(cause, "unit", advice)
    return []


def _rank_unit_name(header: str) -> list[bool]:
    tests = (column_names.is_step_name, is_fold_name, column_names.is_identifier_name)
    return [test(header) for test in tests]


def _check_not_step(header: str) -> str:
    if column_names.is_step_name(header):
        cause = f"the column {header!r} is named like a training step, and steps of one run are not independent"
        advice = "if each of its values is an independent run, and otherwise compare one score for each run"
        raise request_argument(cause, "unit", advice, header)
    return header


def _infer_unit(
    table: Table, headers: list[str], model: str | None, within: list[str], *, has_folds: bool
) -> list[str]:
    """Return the column that tells a model's rows apart. If none does, return the likeliest, to report duplicates."""
    headers = [header for header in headers if table[header].unique_count > 1]
    # A row number is not used beside a real identifier, nor in a wide table, where it may repeat after concatenation.
    candidates = [header for header in headers if not is_index_name(header)] or [
        header for header in headers if model is not None or not table[header].is_numeric or table[header].is_distinct
    ]
    are_splits = all(table[h].is_numeric and (is_fold_name(h) or is_repeat_name(h)) for h in candidates)
    if has_folds and are_splits and (model is None or candidates):
        return candidates if model is not None else []  # together, the fold and the repetition name a split
    if model is not None:
        shared = [header for header in candidates if not table[header].is_distinct]
        if not shared:
            cause = f"the models share no value of {format_list(candidates)}"
            cause = cause if any(candidates) else "no column says which rows belong to the same unit (user, item, fold)"
            advice = f"with shared identifiers, or {format_argument('unit', POSITION)} if every model lists the same"
            raise request_argument(cause, "unit", f"{advice} units in the same order", error_type=PairingError)
        candidates = shared
    if len(candidates) > 1:
        keys = [header for header in candidates if _is_unique_key(table, [header, *within])]
        if not keys:
            crossed = [header for header in candidates if model is not None and _is_crossed(table, model, header)]
            return [max(crossed or candidates, key=lambda h: (not is_repeat_name(h), table[h].unique_count))]
        seeds = [header for header in candidates if header not in keys and is_repeat_name(header)]
        seeds = [] if any(map(is_repeat_name, within)) else seeds
        joint_count = combine_codes([table[key].factorized.codes for key in keys]).max() + 1
        if seeds or any(table[key].unique_count + table[key].is_missing.any() < joint_count for key in keys):
            repeat = f", and {format_argument('repeat', seeds[0])} to average over it" if seeds else ""
            advice = f"with one of {format_list(candidates)}{repeat}"
            raise request_argument("cannot tell which column names the units", "unit", advice)
        candidates = [max(keys, key=_rank_unit_name)]
    return list(map(_check_not_step, candidates))
