"""Read what scikit-learn's ``cross_validate`` returns, and the ``cv_results_`` of its searches."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._table.adapters import as_table
from statkern._table.columns import NestedColumn, TextColumn
from statkern._table.direction import find_cost_words
from statkern._table.reshape import melt_columns
from statkern._table.selection import ColumnSelection
from statkern._table.table import Metadata, Table

_SPLIT_COLUMN = re.compile(r"split(\d+)_test_(.+)")
_MAX_INFERRED_FOLDS = 10  # more splits are usually several repetitions, whose k the results do not record


def is_cv_results(headers: Iterable[object]) -> bool:
    return any(str(header).startswith("split1_test_") for header in headers)


def is_cross_validate_result(value: Any) -> bool:
    return isinstance(value, Mapping) and "fit_time" in value


def read_cross_validate(results: Mapping[str, Mapping[str, Any]]) -> dict[str, Table]:
    """Return a table of folds for each model. Splits that are recorded must be the same for all."""
    splits = [(name, result["indices"]["test"]) for name, result in results.items() if "indices" in result]
    for name, tests in splits[1:]:
        if len(tests) != len(splits[0][1]) or not all(map(np.array_equal, tests, splits[0][1], strict=True)):
            cause = f"{splits[0][0]!r} and {name!r} were scored on different splits, so their folds cannot be paired"
            raise InputError(cause, remedy="pass the same cv, with a fixed random_state, or use compare_estimators")
    tables = {}
    for name, result in results.items():
        columns = {key: values for key, values in result.items() if key not in ("indices", "estimator")}
        table = as_table({"fold": np.arange(len(result["fit_time"])), **columns}, f"data[{name!r}]")
        scores = [key for key in columns if key.startswith("test_")]
        tables[name] = replace(table, metadata=Metadata(unit="fold", scores=scores, directions=_get_directions(scores)))
    return tables


def melt_cv_results(table: Table, selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    """Return the long form of ``cv_results_``, in which each row is a model and each split a unit."""
    scores: dict[str, list[str]] = {}
    for match in sorted(filter(None, map(_SPLIT_COLUMN.fullmatch, table.columns)), key=lambda match: int(match[1])):
        scores.setdefault(match[2], []).append(match[0])
    split_count = max(map(len, scores.values()))
    if selection.unit is not None or any(len(headers) < split_count for headers in scores.values()):
        raise InputError(f"the units of {table.name} are its splits, and each metric needs them all", parameter="unit")
    parameters = [header for header in table.columns if header.startswith("param_")]
    if selection.model is not None or "params" in table.columns or not parameters:
        models = table[table.get_header(selection.model or "params", "model")]
        if isinstance(models, NestedColumn):
            models = TextColumn.from_labels(list(map(str, models.items)), np.arange(table.row_count))
    else:
        rows = np.arange(table.row_count)
        settings = [[f"{header[6:]}={label}" for label in table[header].get_labels(rows)] for header in parameters]
        models = TextColumn.from_labels(list(map(", ".join, zip(*settings, strict=True))), rows)
    table = melt_columns(table, models, "fold", list(map(str, range(split_count))), scores)
    table = replace(table, metadata=replace(table.metadata, scores=list(scores), directions=_get_directions(scores)))
    note = "Read as scikit-learn's cv_results_."
    if selection.folds is None and split_count <= _MAX_INFERRED_FOLDS:
        selection = selection._replace(folds=split_count)
        note += f" Its splits are taken as one {split_count}-fold cross-validation"
        note += f"; for another design, pass {format_argument('folds', ...)}."
    return table.add_notes(parse_notes=[note]), selection._replace(model="model", unit="fold")


def _get_directions(metrics: Iterable[str]) -> dict[str, bool]:
    """Scorers are higher-is-better, but one that is named like a cost may lack ``greater_is_better=False``."""
    return {metric: True for metric in metrics if not find_cost_words(metric)}
