"""Build the score matrix of models that each have their own units, such as the arms of an A/B test."""

from dataclasses import replace

import numpy as np

from statkern._core.inputs import Array, Integers
from statkern._table.column_roles import ColumnRoles
from statkern._table.columns import combine_codes, factorize
from statkern._table.keys import check_unique_cells, get_unit_rows
from statkern._table.repeats import average_repeats, has_independent_repeats, split_by_model
from statkern._table.scores import ScoreMatrix
from statkern._table.selection import ColumnSelection
from statkern._table.table import Table


def build_unpaired_matrix(
    table: Table,
    roles: ColumnRoles,
    headers: list[str],
    models: Integers | None,
    units: Integers,
    shape: tuple[int, int],
    selection: ColumnSelection,
) -> ScoreMatrix:
    """Build one metric's matrix. Without `repeat`, each row is a score, and rows with one unit form a cluster."""
    parts = _split_scores(table, headers, models, shape[0], selection)
    missing_counts = np.array([np.count_nonzero(np.isnan(values)) for _, values in parts])
    parts = [(rows[is_present], values[is_present]) for rows, values in parts for is_present in [~np.isnan(values)]]
    cells = units if models is None or units.max() + 1 == len(units) else combine_codes([models, units])
    clusters = None
    if roles.cluster is not None:
        get_unit_rows(table, roles.cluster, cells, int(cells.max()) + 1)
        clusters = table[roles.cluster].factorized.codes
    elif roles.repeat is None and np.bincount(cells).max() > 1:
        clusters = cells
    if roles.repeat is None:
        matrix = ScoreMatrix(_pad_rows([values for _, values in parts], shape[1], np.nan))
        unit_rows = [rows for rows, _ in parts]
    else:
        repeats = table[roles.repeat].factorized.codes
        check_unique_cells(table, roles, combine_codes([cells, repeats]), table.row_count)
        factorized = [factorize(cells[rows]) for rows, _ in parts]
        columns = [(codes, repeats[rows], values) for (codes, _), (rows, values) in zip(factorized, parts, strict=True)]
        matrix = average_repeats(columns, shape[1], are_independent=has_independent_repeats(roles.repeat, selection))
        unit_rows = [rows[first_rows] for (_, first_rows), (rows, _) in zip(factorized, parts, strict=True)]
    padded = None if clusters is None else _pad_rows([clusters[rows] for rows in unit_rows], shape[1], -1)
    return replace(matrix, clusters=padded, missing_counts=missing_counts)


def _split_scores(
    table: Table, headers: list[str], models: Integers | None, model_count: int, selection: ColumnSelection
) -> list[tuple[Array, ...]]:
    """Return each model's rows and scores. The empty cells that end a wide table's column are not missing scores."""
    columns = [table.get_numbers(header) for header in headers]
    if models is None:
        columns = [values[: np.flatnonzero(~np.isnan(values)).max(initial=-1) + 1] for values in columns]
    columns = [selection.missing.apply_to_rows(table, *each) for each in zip(headers, columns, strict=True)]
    if models is None:
        return [(np.arange(len(values)), values) for values in columns]
    return split_by_model(models, model_count, np.arange(table.row_count), columns[0])


def _pad_rows(rows: list[Array], width: int, padding: float) -> Array:
    matrix = np.full((len(rows), width), padding)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return matrix
