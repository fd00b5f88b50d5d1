"""Find the columns of a file that is one JSON value, in the layouts of pandas' ``to_json``."""

import re
from itertools import chain
from typing import Any

from statkern._core.errors import InputError
from statkern._io.source import check_column_count
from statkern._table.adapters import get_record_fields
from statkern._table.column_names import is_model_name
from statkern._table.direction import get_metric_term
from statkern._table.table import check_headers

_SPLIT_KEYS = {"columns", "index", "name", "schema", "data"}
_SCALAR_TYPES = (int, float, bool, type(None))


def get_record_columns(records: list[dict[str, Any]], name: str) -> dict[str, Any]:
    return dict(get_record_fields(records, lambda count: check_column_count(count, name)))


def get_layout_columns(document: Any, name: str) -> dict[str, Any] | None:
    """Return the columns of `document`, or None if it is a list of records."""
    if isinstance(document, list):
        if document and isinstance(document[0], list) and _has_rows(document, len(document[0])):  # "values"
            return {f"column{number}": column for number, column in enumerate(zip(*document, strict=True), 1)}
        return {"score": document} if all(isinstance(value, _SCALAR_TYPES) for value in document) else None
    values, data, headers = list(document.values()), document.get("data"), document.get("columns")
    if isinstance(data, list) and document.keys() <= _SPLIT_KEYS:
        index = {"": document["index"]} if isinstance(document.get("index"), list) else {}
        if isinstance(headers, list) and _has_rows(data, len(headers)):  # "split"
            check_headers(map(str, headers), name)
            return index | dict(zip(map(str, headers), zip(*data, strict=True), strict=False))
        if all(isinstance(row, dict) for row in data):  # "table"
            return get_record_columns(data, name)
        if headers is None:  # "split", of a Series
            return index | {str(document.get("name") or "score"): data}
    elif all(isinstance(value, list) for value in values):
        return dict(document)
    elif all(isinstance(value, _SCALAR_TYPES) for value in values):  # a Series
        return {"": list(document), "score": values}
    elif all(isinstance(value, dict) for value in values):
        inner_keys = list(dict.fromkeys(chain.from_iterable(values)))
        if _has_rows_outside(document, inner_keys, name):  # "index"
            return {"": list(document), **get_record_columns(values, name)}
        check_column_count(len(document), name)
        return {"": inner_keys, **{key: [value.get(row) for row in inner_keys] for key, value in document.items()}}
    remedy = "save a list of records, one for each unit, or any layout of pandas' to_json"
    raise InputError("is valid JSON, but its layout is not a table", location=name, remedy=remedy)


def _has_rows(values: list[Any], width: int) -> bool:
    return all(isinstance(row, list) and len(row) == width for row in values)


def _has_rows_outside(document: dict[str, dict[str, Any]], inner_keys: list[str], name: str) -> bool:
    """Return whether the outer keys are the rows (pandas' "index" layout), and not the columns (its default)."""
    outer_stem, inner_stem = (_get_numbered_stem(list(keys)) for keys in (document, inner_keys))
    if (outer_stem == "") != (inner_stem == ""):  # row numbers
        return outer_stem == ""
    cell_types = ({type(cell) is str for cell in value.values() if cell is not None} for value in document.values())
    if any(len(types) > 1 for types in cell_types) or all(map(get_metric_term, inner_keys)):
        return True
    if len(document) <= len(inner_keys) or (inner_stem is not None and outer_stem is None):
        return False
    if outer_stem is not None:
        return True
    remedy = "save it with orient='split', 'records' or 'table'"
    raise InputError("could have its rows in either the outer or the inner keys", location=name, remedy=remedy)


def _get_numbered_stem(keys: list[str]) -> str | None:
    """Return "user" for the keys user1, user2 and so on, and None unless they are numbered units."""
    stem, *others = {re.sub(r"[\d\W_]+", "", key).casefold() for key in keys} or {""}
    return None if others or len(keys) < 2 or is_model_name(stem) or stem in ("run", "m", "v") else stem
