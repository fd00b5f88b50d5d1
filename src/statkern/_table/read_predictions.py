"""Align the true labels and each model's predictions, row by row."""

from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from statkern._core.errors import Element, InputError, format_argument, format_list, request_argument
from statkern._core.inputs import Array, Integers, as_array, as_numbers
from statkern._core.units import align, common_length
from statkern._table._cell_text import INTEGER, INVALID, MISSING
from statkern._table.adapters import as_table, has_tables
from statkern._table.column_classes import is_identifier
from statkern._table.column_roles import assign_roles
from statkern._table.columns import Column, NestedColumn
from statkern._table.conversion import convert_column
from statkern._table.keys import check_unique_cells, drop_blank_rows, factorize_units, get_unit_rows
from statkern._table.prediction_columns import find_prediction_columns
from statkern._table.read_scores import add_cluster_column, factorize_clusters, read_model_tables
from statkern._table.selection import POSITION, ColumnSelection, as_list, select_models
from statkern._table.summary_rows import drop_summary_rows
from statkern._table.summary_statistics import find_summary_unit
from statkern._table.table import Table
from statkern._table.text import classify_strings
from statkern._table.time_order import compute_time_ranks, is_time_column

_TRUTH_HEADER = "the y_true argument"


@dataclass(frozen=True)
class AlignedPredictions:
    """Arrays of one length. The keys of `predictions` are what messages call them, and `locate` finds their cells."""

    models: tuple[str, ...]
    truth: Array
    predictions: dict[str, Array]
    cluster: Integers | None
    sources: Mapping[str, Any] = field(default_factory=dict)  # as given, for the headers of class probabilities
    reading: str = ""
    notes: tuple[str, ...] = ()
    locate: Callable[[Element], str | Element] = lambda element: element
    time_ranks: Integers | None = None


def read_predictions(y_true: Any, data: Any, selection: ColumnSelection) -> AlignedPredictions:
    """Read arrays, or tables that have the column `y_true`. `selection.score` names each table's predictions."""
    if isinstance(y_true, str) and has_tables(data):
        return _read_model_tables(y_true, data, selection)
    has_arrays = isinstance(data, Mapping) and not isinstance(y_true, str)
    if has_arrays and any(isinstance(value, Table) for value in data.values()):
        raise request_argument("with a file for each model, the files hold the labels", "y_true", "as a column name")
    if selection.score is not None or (has_arrays and selection.unit is not None):
        parameter = "unit" if selection.score is None else "prediction"
        raise InputError(f"{format_argument(parameter)} applies to a file or table for each model", parameter=parameter)
    return (_read_arrays if has_arrays else _read_columns)(y_true, data, selection)


def _read_arrays(y_true: Any, data: Mapping[Any, Any], selection: ColumnSelection) -> AlignedPredictions:
    names, arrays = list(map(str, data)), list(data.values())
    indices = select_models(names, selection)
    sources = {f"predictions[{names[index]!r}]": arrays[index] for index in indices}
    given = align({"y_true": y_true, **sources, "cluster": selection.cluster})
    truth = _as_array(given["y_true"], "y_true")
    cluster = None if selection.cluster is None else factorize_clusters(given["cluster"])
    if truth.ndim > 1:
        cause = f"y_true must hold one class or value a row, but its shape is {truth.shape}"
        raise InputError(cause, parameter="y_true", remedy="if it is one-hot, pass y_true.argmax(axis=1)")
    predictions = {name: _as_array(given[name], name) for name in sources}
    common_length({"y_true": truth, **predictions} | ({} if cluster is None else {"cluster": cluster}))
    return AlignedPredictions(
        tuple(names[index] for index in indices),
        truth,
        predictions,
        cluster,
        given,
        time_ranks=_find_index_times(given.values()),
    )


def _find_index_times(arrays: Iterable[Any]) -> Integers | None:
    index = next((values.index for values in arrays if hasattr(values, "iloc")), None)
    if index is None or index.nlevels > 1 or (index.name is None and index.dtype.kind in "iuf"):
        return None
    return _find_times(as_table({str(index.name or ""): index}, "the index"), ())


def _find_times(table: Table, used_headers: Container[str | None]) -> Integers | None:
    """Return each row's chronological rank, if an unused column has a different date or time for each."""
    for header in table.columns:
        is_time = header not in used_headers and is_time_column(header, table[header])
        if is_time and is_identifier(header, table[header]) and table[header].unique_count == table.row_count:
            return compute_time_ranks(header, table[header])
    return None


def _read_columns(y_true: Any, data: Any, selection: ColumnSelection) -> AlignedPredictions:
    """Read one table with a column for each model."""
    _, y_true, cluster = align({"predictions": data, "y_true": y_true, "cluster": selection.cluster}).values()
    table, selection = add_cluster_column(as_table(data, "predictions"), selection._replace(cluster=cluster))
    if not isinstance(y_true, str):
        truth = convert_column(y_true, "y_true")
        common_length({"y_true": truth.is_missing, "predictions": np.empty(table.row_count, bool)})
        table, y_true = table.add_columns({_TRUTH_HEADER: truth}), _TRUTH_HEADER
    table = drop_summary_rows(table, selection)
    label = table.get_header(y_true, "y_true")
    names = [name for name in as_list(selection.unit, list(table.columns)) if name != POSITION]
    units = [table.get_header(name, "unit") for name in names]
    free = [h for h in table.columns if h and h not in (label, table.match_header(selection.cluster), *units)]
    if selection.models is not None:
        headers = [free[index] for index in select_models(free, selection)]
    elif len(headers := find_prediction_columns(table, free, table[label], selection.baseline)) < 2:
        cause = f"two models are needed, but the columns of predictions are {format_list(headers)}"
        raise request_argument(cause, "models", "to name them, or give a file for each model")
    elif others := [header for header in free if header not in headers]:
        table = table.add_notes(parse_notes=[f"Not read as models: {format_list(others, 10)}."])
    if units:
        roles = assign_roles(table, ColumnSelection(unit=units, models=headers))
        check_unique_cells(table, roles, factorize_units(table, units, roles)[0], table.row_count)
    rows = np.arange(table.row_count)
    return _gather(table, label, rows, {header: ([header], rows) for header in headers}, selection.cluster)


def _read_model_tables(label: str, data: Mapping[Any, Any], selection: ColumnSelection) -> AlignedPredictions:
    """Read a table for each model, all of which have the labels."""
    tables = {str(name): as_table(source, f"predictions[{str(name)!r}]") for name, source in data.items()}
    first = drop_summary_rows(next(iter(tables.values())), selection)
    label = first.get_header(label, "y_true")
    headers = [first.get_header(name, "prediction") for name in as_list(selection.score, list(first.columns))]
    if not headers:
        taken = {label, *map(first.match_header, selection.get_key_names())}
        free = [header for header in first.columns if header and header not in taken]
        if len(headers := find_prediction_columns(first, free, first[label], check_types=False)) != 1:
            advice = f"with one of {format_list(headers or free)}, or with a column of probabilities for each class"
            raise request_argument("cannot tell which column holds the predictions", "prediction", advice)
    table, selection = read_model_tables(tables, selection._replace(score=headers, reserved=[label]))
    roles = assign_roles(table, selection)
    table = drop_blank_rows(table, roles)
    units, labels = factorize_units(table, roles.unit, roles)
    model = table[str(roles.model)]
    rows = np.full((model.unique_count, len(labels)), -1)
    check_unique_cells(table, roles, model.factorized.codes * len(labels) + units, rows.size)
    rows[model.factorized.codes, units] = np.arange(table.row_count)
    if roles.cluster is not None:
        get_unit_rows(table, roles.cluster, units, len(labels))
    note = f"Each file or table is one model, with its predictions in {format_list(headers)}. Rows are paired by "
    table = table.add_notes(parse_notes=[f"{note}{format_list(roles.unit) if roles.unit else 'position'}."])
    cells = {name: (headers, own) for name, own in zip(model.get_unique_labels(), rows, strict=True)}
    return _gather(table, label, get_unit_rows(table, label, units, len(labels)), cells, roles.cluster)


def _gather(
    table: Table, label: str, label_rows: Integers, cells: Mapping[str, tuple[list[str], Integers]], cluster: str | None
) -> AlignedPredictions:
    """Collect each model's `cells`: its columns, and its row for each unit, or -1."""
    classes, arrays = table[label] if _has_text_classes(table[label]) else None, {}
    sources = {"y_true": ([label], label_rows)} | {f"predictions[{name!r}]": own for name, own in cells.items()}
    for name, (headers, rows) in sources.items():
        arrays[name] = values = _get_values(table, headers, classes)[rows]
        if (rows < 0).any():
            arrays[name] = values = values.astype(np.result_type(values, np.float64))
            values[rows < 0] = np.nan
    summary, notes = None, list[str]()
    if all(values.ndim == 1 and values.dtype.kind in "iuf" for values in arrays.values()):
        summary, notes = find_summary_unit(
            np.array([*arrays.values()], float), lambda i: table.locate(label_rows[i], None)
        )
    units = np.delete(np.arange(len(label_rows)), [] if summary is None else summary)

    def locate(element: Element) -> str | Element:
        if element.parameter not in sources or not element.indices:
            return element
        (headers, rows), (unit, index, *_) = sources[element.parameter], (*element.indices, 0)
        return table.locate(rows[units[int(unit)]], None if index == ":" else headers[int(index) % len(headers)])

    codes = None if cluster is None else table[table.get_header(cluster, "cluster")].factorized.codes
    if codes is not None and codes.min() < 0:
        raise InputError("has no cluster", parameter="cluster", location=table.locate_first(codes < 0))
    return AlignedPredictions(
        models=tuple(cells),
        truth=arrays.pop("y_true")[units],
        predictions={name: values[units] for name, values in arrays.items()},
        cluster=None if codes is None else codes[label_rows[units]],
        sources={name: SimpleNamespace(columns=headers) for name, (headers, _) in sources.items() if headers[1:]},
        reading=" ".join([*table.metadata.parse_notes, *[f"The labels are in {label!r}."] * (label != _TRUTH_HEADER)]),
        notes=(*table.metadata.notes, *notes),
        locate=locate,
        time_ranks=_find_times(
            table.take(label_rows[units]), {cluster, *(h for headers, _ in sources.values() for h in headers)}
        ),
    )


def _has_text_classes(column: Column) -> bool:
    """Return whether labels are text, or numbers such as "007" and "1.10" that repeat as classes do."""
    if not column.is_numeric or column.is_lossless:
        return not column.is_numeric
    return 2 * column.unique_count <= len(column) and not column.numbers.flags & INVALID


def _get_values(table: Table, headers: list[str], classes: Column | None) -> Array:
    """Return a value, or a row of values, for each row. `classes` has the true labels, if they are text."""
    column = table[headers[0]]
    if len(headers) > 1:
        return np.column_stack(list(map(table.get_numbers, headers)))
    if isinstance(column, NestedColumn):
        return _as_array(column.items, f"predictions[{headers[0]!r}]")
    if classes is None:
        values, kinds, flags = column.numbers
        if kinds is None and values.dtype.kind != "f":
            return values
        values = table.get_numbers(headers[0])
        return values.astype(np.int64) if flags == INTEGER and not np.isnan(values).any() else values
    known, labels = set(classes.get_unique_labels()), column.get_unique_labels()
    if column.is_numeric and not column.is_empty and known.isdisjoint(labels):
        return table.get_numbers(headers[0])
    # A token such as NA is a missing prediction, unless it is a class. "none" is an answer.
    tokens = {label for label, kind in zip(labels, classify_strings(labels), strict=True) if kind & MISSING} - known
    names = [None if label in tokens and label.casefold() != "none" else label for label in labels]
    return np.asarray(np.array([*names, None], object)[column.factorized.codes])


def _as_array(values: Any, name: str) -> Array:
    array = as_array(values, name)
    if array.dtype.kind in "US" and isinstance(values, list | tuple):
        array = np.array(values, object)  # NumPy has turned any NaN among the text into "nan"
    if array.dtype.kind == "O" and array.ndim == 1 and array.size and np.ndim(array[0]) == 1:
        array = as_array(array.tolist(), name)  # a column of lists: each row's probabilities
    if array.dtype.kind == "O":
        with suppress(TypeError):  # text stays as it is, for class labels
            array = as_numbers(array, name)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
