"""Tell identifiers from values, and check that the columns of a wide table hold one quantity."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from statkern._core.errors import InputError, format_argument, format_list, request_argument
from statkern._table import column_names
from statkern._table._cell_text import BOOLEAN, CODE, DECIMAL, INVALID
from statkern._table.columns import Column
from statkern._table.direction import get_metric_term
from statkern._table.table import Table

_MIN_COUNTER_LENGTH = 10  # fewer consecutive integers could be scores
_MIN_TYPED_LENGTH = 8  # fewer scores could all be integers by coincidence
_SCALE_RATIO = 10
_STATISTIC_SUFFIX = re.compile(r"(.{1,200}?)[_\W]{1,3}(min|max|std|sd|se|sem|stderr|var)", re.IGNORECASE)


class ColumnClasses(NamedTuple):
    """The headers of identifiers and of numeric values. Empty columns are in neither."""

    identifiers: list[str]
    values: list[str]


def classify_columns(table: Table, headers: Sequence[str]) -> ColumnClasses:
    """Classify columns by their cells, and by their names where the cells agree."""
    headers = [header for header in headers if not table[header].is_empty]
    identifiers = {header for header in headers if is_identifier(header, table[header])}
    values = [header for header in headers if header not in identifiers]
    if keys := [header for header in values if _is_integer_key(table[header])]:
        others = [table[header].present_values for header in values if header not in keys]
        bound = max((float(np.abs(other).max(initial=0)) for other in others), default=np.inf)
        lacks_key = all(map(column_names.is_index_name, identifiers))
        for header in keys:
            column = table[header]
            is_larger = float(np.abs(column.present_values).mean()) > 2 * bound
            if is_counter(column):
                is_long = len(column) >= _MIN_COUNTER_LENGTH and len(others) > 1
                identifiers |= {header} if is_larger or is_long else set()
            elif is_larger and lacks_key and len(others) > 1 and len(keys) == 1:
                identifiers.add(header)
    return ColumnClasses([h for h in headers if h in identifiers], [h for h in values if h not in identifiers])


def is_identifier(header: str, column: Column) -> bool:
    """Return whether a column is text, or is named like identifiers and has cells that can be identifiers."""
    if not column.is_numeric or column_names.is_key_name(header):
        return True
    flags = column.numbers.flags
    if flags & CODE and not flags & DECIMAL and any(label[0] == "0" != label for label in column.get_unique_labels()):
        return True
    return column_names.is_identifier_name(header) and (
        column.is_integer or not header or _has_colliding_labels(column)
    )


def _has_colliding_labels(column: Column) -> bool:
    """Return whether two cells are one number, as "1.1" and "1.10" are."""
    return not column.numbers.flags & INVALID and not column.is_lossless


def is_counter(column: Column) -> bool:
    """Return whether a column holds consecutive integers: in order, or from 0 or 1 in any order."""
    if not column.is_numeric or not column.is_integer or len(values := column.present_values) < 3:
        return False
    if float(values.max()) - float(values.min()) != len(values) - 1:
        return False
    return bool((np.diff(values) == 1).all()) or (values.min() in (0, 1) and column.is_distinct)


def _is_integer_key(column: Column) -> bool:
    if not column.is_integer or len(values := column.present_values) < 3:
        return False
    return float(values.max()) - float(values.min()) >= len(values) - 1 and column.is_distinct


def build_role_error(header: str, description: str) -> InputError:
    """Build the error for a column that may or may not be a model."""
    cause = f"cannot tell whether the column {header!r:.60} is a model: it {description}"
    return request_argument(cause, "models", "with the models' columns")


def check_model_names(table: Table, headers: Sequence[str]) -> None:
    """Raise InputError for a column that is named like a weight or a hyperparameter."""
    for header in headers:
        if column_names.is_weight_name(header):
            raise build_role_error(header, "is named like a weight, and the analysis would be unweighted")
        if column_names.is_hyperparameter_name(header, include_ambiguous=True) and (
            column_names.is_hyperparameter_name(header, include_ambiguous=False)
            or (not table.has_model_keys and _is_unlike_others(table, header, headers))
        ):
            raise build_role_error(header, "is named like a hyperparameter")


def _is_unlike_others(table: Table, header: str, headers: Sequence[str]) -> bool:
    """Return whether a column has far fewer distinct values than all other `headers`, or overlaps the range of none."""
    column, others = table[header], [table[other] for other in headers if other != header]
    values = column.present_values
    ranges = [(other.present_values.min(initial=np.inf), other.present_values.max(initial=-np.inf)) for other in others]
    is_disjoint = all(values.max(initial=-np.inf) < low or values.min(initial=np.inf) > high for low, high in ranges)
    return is_disjoint or all(2 * column.unique_count <= other.unique_count for other in others)


def check_one_quantity(
    table: Table, headers: Sequence[str], unused_identifiers: Sequence[str], *, has_unit: bool
) -> None:
    """Raise InputError unless the columns `headers` plausibly hold one metric of several models."""
    if len(headers) > 2 or not table.has_model_keys:
        check_model_names(table, headers)
    if table.has_model_keys:
        return
    terms = [get_metric_term(header) for header in headers]
    exact_terms = [header for header in headers if get_metric_term(header, exact=True)]
    # Short terms such as MAP, EM and MAE are also names of models.
    named_metrics = [header for header in exact_terms if len(get_metric_term(header) or "") > 3 or len(headers) == 2]
    if (all(terms) and len(set(terms)) > 1) or len(exact_terms) == len(headers):
        advice = "if these are models, and otherwise a table for each model or a column that names them"
        raise request_argument(
            f"the columns {format_list(headers)} look like the metrics of one model", "models", advice
        )
    if named_metrics and len(set(terms)) > 1:
        raise build_role_error(named_metrics[0], "is named like a metric")
    stems = set(headers)
    for header in headers:
        if column_names.is_identifier_name(header) and (not has_unit or _is_unlike_others(table, header, headers)):
            raise build_role_error(header, f"could hold identifiers, for {format_argument('unit', header)}")
        if column_names.is_label_name(header) and header.casefold() != "y":
            raise build_role_error(header, "is named like the true labels")
        if (match := _STATISTIC_SUFFIX.fullmatch(header)) and (match[1] in stems or f"{match[1]}_mean" in stems):
            raise build_role_error(header, f"is named like a statistic of {match[1]!r:.60}")
    check_one_type(table, headers)
    magnitudes = {header: np.abs(table[header].present_values, dtype=np.float64) for header in headers}
    bounds = {header: float(values.max(initial=0)) for header, values in magnitudes.items()}
    smallest_bound = min(filter(None, bounds.values()), default=np.inf)
    fraction_count = sum(0 < bound <= 1 for bound in bounds.values())
    for header, values in magnitudes.items():
        mean = float(values.mean()) if bounds[header] > 1 else 0
        if mean > _SCALE_RATIO * smallest_bound or (mean > 2 and fraction_count > 1):
            smallest = next(other for other in headers if bounds[other] == smallest_bound)
            description = f"has a mean magnitude of {mean:.3g}, but {smallest!r:.60} is at most {smallest_bound:.3g}"
            raise build_role_error(header, description)
    if all(table[header].is_integer for header in headers):
        for header in unused_identifiers:
            column = table[header]
            if column.is_numeric and not column.is_distinct and column.present_values.max() <= max(bounds.values()):
                raise build_role_error(header, "is named like an identifier, but has values like the scores")


def check_one_type(table: Table, headers: Sequence[str]) -> None:
    """Raise InputError if booleans, integers and fractions are mixed. A constant column could be any of them."""
    types: dict[str, list[str]] = {}
    for header in headers:
        column = table[header]
        values = column.present_values
        if column.numbers.flags & BOOLEAN:
            types.setdefault("booleans", []).append(header)
        elif not column.is_integer:
            is_mostly_fractional = 2 * np.count_nonzero(values != np.rint(values)) > len(values)
            types.setdefault("fractions" if is_mostly_fractional else "", []).append(header)
        elif len(values) >= _MIN_TYPED_LENGTH and values.min() < values.max():
            types.setdefault("integers", []).append(header)
    types.pop("", None)
    if len(types) > 1:
        (rare_type, rare), *_, (usual_type, usual) = sorted(types.items(), key=lambda item: len(item[1]))
        raise build_role_error(rare[0], f"holds {rare_type}, but {usual[0]!r:.60} holds {usual_type}")
