"""Find the columns of a table that hold predictions of its labels."""

import numpy as np

from statkern._table.column_classes import build_role_error, check_model_names, classify_columns
from statkern._table.column_names import is_identifier_name, is_label_name
from statkern._table.columns import Column, NestedColumn
from statkern._table.table import Table

_MAX_CLASSES = 1000
_MAX_BIAS = 2  # standard deviations of the target, by which the mean of a model's predictions may differ from it


def find_prediction_columns(
    table: Table, headers: list[str], truth: Column, baseline: object = None, *, check_types: bool = True
) -> list[str]:
    """Return the columns that can be predictions. Raise InputError for one that may be a feature or a weight."""
    identifiers, numeric = classify_columns(table, headers)
    check_model_names(table, numeric)
    is_continuous = truth.is_numeric and (not truth.is_integer or truth.unique_count > _MAX_CLASSES)
    classes = set() if is_continuous else {label.casefold() for label in truth.get_unique_labels()}
    found = []
    for header in headers:
        column = table[header]
        if is_label_name(header) or header.casefold() == "class":
            if np.array_equal(column.factorized.codes, truth.factorized.codes):
                continue
            raise build_role_error(header, "is named like the true labels, but differs from them")
        if header in identifiers:
            sample = column.get_labels(np.arange(0, len(column), len(column) // 1000 + 1))
            is_prediction = 4 * sum(label.casefold() in classes for label in sample) > sum(map(bool, sample))
            is_numeric_key = column.is_numeric and is_identifier_name(header)
            if is_prediction and is_numeric_key and not column.is_distinct:
                raise build_role_error(header, "is named like an identifier, but has values like the labels")
            is_prediction &= not is_numeric_key and (not column.is_numeric or not column.is_distinct)
        else:
            # Beside more than two classes, one probability is a confidence, and predicts no class.
            is_prediction = header in numeric and not (len(classes) > 2 and _get_type(column) == "probabilities")
        if is_prediction or isinstance(column, NestedColumn) or header == table.match_header(baseline):
            found.append(header)
    if check_types:
        _check_types(table, [header for header in found if header in numeric], truth, len(classes))
    return found


def _get_type(column: Column) -> str:
    values = column.present_values
    if 10 * np.count_nonzero((values < -0.05) | (values > 1.05)) > len(values):
        return "scores outside [0, 1]"
    return "0/1 values" if column.is_integer else "probabilities"


def _check_types(table: Table, headers: list[str], truth: Column, class_count: int) -> None:
    if 0 < class_count <= 2:
        types = {header: _get_type(table[header]) for header in headers}
        usual = next((header for header in headers if types[header] == "probabilities"), None)
        for header in headers:
            if types[header] != types[usual or headers[0]]:
                other = usual or headers[0]
                raise build_role_error(header, f"holds {types[header]}, but {other!r:.60} holds {types[other]}")
    elif truth.is_numeric and len(target := truth.present_values.astype(np.float64)):
        for header in headers:
            mean = table[header].present_values.mean(dtype=np.float64) if len(table[header].present_values) else np.nan
            if abs(mean - target.mean()) > min(_MAX_BIAS * target.std(), max(target.std(), abs(target.mean()) / 2)):
                raise build_role_error(header, f"has the mean {mean:.3g}, but the labels have {target.mean():.3g}")
