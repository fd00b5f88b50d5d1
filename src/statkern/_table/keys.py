"""Number the models, units and clusters of a table's rows, and check that they identify each row."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from statkern._core.errors import InputError, PairingError, format_argument, format_list, request_argument
from statkern._core.ids import encode_ids
from statkern._core.inputs import Integers
from statkern._table.column_names import (
    is_fold_name,
    is_identifier_name,
    is_index_name,
    is_model_name,
    is_repeat_name,
    is_time_name,
)
from statkern._table.column_roles import ColumnRoles
from statkern._table.columns import Column, TextColumn, combine_codes, factorize
from statkern._table.selection import POSITION
from statkern._table.table import Table


def drop_blank_rows(table: Table, roles: ColumnRoles) -> Table:
    """Drop the rows that have neither a key nor a score, and raise InputError for a score without its keys."""
    if not table.row_count:
        raise InputError(f"{table.name} has no rows, and a comparison needs at least 2 units")
    for header in roles.keys:
        if (is_blank := table[header].factorized.codes < 0).any():
            has_score = np.logical_or.reduce([~table[score].is_missing for score in roles.scores])
            if (is_blank & has_score).any():
                raise InputError(
                    "is empty, but the row has a score",
                    location=table.locate_first(is_blank & has_score, header),
                    remedy="fill it in, or remove the row if it is a total",
                )
            if is_blank.all():
                raise InputError(f"{table.name} has no scores")
            table = table.take(np.flatnonzero(~is_blank))
    return table


def factorize_units(table: Table, headers: Sequence[str], roles: ColumnRoles) -> tuple[Integers, Column]:
    """Return each row's unit, and the units' labels. Without `headers`, the unit is a row's position in its model."""
    if len(headers) == 1:
        codes, first_rows = table[headers[0]].factorized
        return codes, table[headers[0]].take(first_rows)
    if headers:
        codes, first_rows = factorize(combine_codes([table[header].factorized.codes for header in headers]))
        parts = [table[header].get_labels(first_rows) for header in headers]
        return codes, TextColumn.from_labels(list(map("/".join, zip(*parts, strict=True))), np.arange(len(first_rows)))
    codes = np.arange(table.row_count)
    if not (keys := [header for header in (roles.model, roles.metric) if header is not None]):
        return codes, Column(codes)
    groups, first_rows = factorize(combine_codes([table[header].factorized.codes for header in keys]))
    counts = np.bincount(groups)
    if counts.min() < counts.max():
        one, other = (table[keys[0]].get_label(first_rows[index]) for index in (counts.argmax(), counts.argmin()))
        cause = f"{one!r:.60} has {counts.max():,} rows and {other!r:.60} has {counts.min():,}"
        raise request_argument(
            f"{cause}, so they cannot be paired by position",
            "unit",
            "with a column of identifiers",
            error_type=PairingError,
        )
    rows = np.argsort(groups, kind="stable").reshape(len(counts), -1)
    if table.row_numbers is not None:
        offsets = table.row_numbers[rows] - table.row_numbers[rows[:, :1]]
        if (is_shifted := offsets != offsets[0]).any():
            group, position = np.argwhere(is_shifted)[0]
            raise InputError(
                f"empty rows would pair {table.locate(rows[0, position], None)} with "
                f"{table.locate(rows[group, position], None)}",
                remedy="remove them, or write NA for a missing score",
            )
    codes[rows] = np.arange(counts[0])
    return codes, Column(np.arange(counts[0]))


def check_unique_cells(table: Table, roles: ColumnRoles, cells: Integers, cell_count: int) -> None:
    """Raise InputError if two rows have the same code in `cells`, which are below `cell_count`."""
    if cell_count > 8 * len(cells):
        cells, cell_count = encode_ids(cells, "cells").codes, len(cells)
    is_used = np.zeros(cell_count, bool)
    is_used[cells] = True
    if np.count_nonzero(is_used) == len(cells):
        return
    codes = encode_ids(cells, "cells").codes
    second = int(np.argmax(codes != np.arange(len(codes))))
    rows = np.array([codes[second], second])
    keys = [f"{header.strip() or 'index'} {table[header].get_label(second)!r:.60}" for header in roles.keys]
    differing = [
        header
        for header, column in table.columns.items()
        if header not in (*roles.scores, *roles.keys) and not is_index_name(header)
        if (is_identifier_name(header) or not column.is_numeric) and len(set(column.get_labels(rows))) > 1
    ]
    repeat, unit = partial(format_argument, "repeat"), partial(format_argument, "unit")
    remedies = [f"remove one, or name a column of seeds or samples to average over with {repeat(...)}"]
    if differing:
        other = max(differing, key=lambda h: (is_repeat_name(h) or is_fold_name(h), -table[h].unique_count))
        remedies = [f"they differ in {other!r}"]
        if roles.repeat is None:
            remedies.append(f"pass {repeat(other)} if it repeats a unit, as seeds, samples or dates do")
        if is_time_name(other) and len(roles.unit) == 1:
            cluster = format_argument("cluster", roles.unit[0])
            remedies.append(f"to weight rows equally, pass {unit([*roles.unit, other])} with {cluster}")
        elif not is_repeat_name(other) and not is_fold_name(other):
            remedies.append(f"pass {unit([*roles.unit, other])} only if all those rows are independent")
    elif roles.model is None and len(roles.unit) == 1 and not is_fold_name(roles.unit[0]):
        remedies.append(
            f"pass {unit(POSITION)} and {format_argument('cluster', roles.unit[0])} if that only groups rows"
        )
    if roles.model is None:
        remedies.append(f"if a column names the models, pass it as {format_argument('model', ...)}")
    elif not table.has_source_column and any(
        is_model_name(h) for h in table.columns if h not in (*roles.scores, *roles.keys)
    ):
        remedies.append(f"if {roles.model!r} does not name the models, pass {format_argument('model', ...)}")
    raise (InputError if differing or roles.model is None else PairingError)(
        f"and {table.locate(second, None)} are duplicates, both with {format_list(keys, quote=False)}",
        parameter="repeat",
        location=table.locate(rows[0], None),
        remedy="; ".join(remedies),
    )


def get_unit_rows(table: Table, header: str, units: Integers, unit_count: int) -> Integers:
    """Return one row of each unit, and raise InputError unless all its rows agree in the column `header`."""
    codes = table[header].factorized.codes
    rows = np.zeros(unit_count, np.int64)
    rows[units] = np.arange(len(units))
    if (is_different := codes[rows][units] != codes).any():
        row = int(np.argmax(is_different))
        one, other = table[header].get_labels(np.array([row, rows[units[row]]]))
        raise InputError(
            f"is {one!r:.60}, but it is {other!r:.60} for the same unit in {table.locate(rows[units[row]], None)}",
            location=table.locate(row, header),
            remedy="each unit has one label and one cluster, so check that the rows are paired correctly",
        )
    return rows
