"""Pivot the rows of a table to a models × units matrix for each metric."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statkern._core.errors import InputError, PairingError, format_argument, format_list, request_argument
from statkern._core.inputs import Array, Integers
from statkern._table.column_names import is_fold_name, is_repeat_name
from statkern._table.column_roles import ColumnRoles
from statkern._table.columns import Column, combine_codes
from statkern._table.duplicate_names import check_duplicate_names
from statkern._table.keys import check_unique_cells, drop_blank_rows, factorize_units, get_unit_rows
from statkern._table.repeats import average_repeats, has_independent_repeats, split_by_model
from statkern._table.scores import AlignedScores, ScoreMatrix
from statkern._table.selection import MAX_MODELS, POSITION, ColumnSelection, as_list, check_model_count, select_models
from statkern._table.table import Table, match_name
from statkern._table.time_order import compute_time_ranks, is_time_column
from statkern._table.unpaired import build_unpaired_matrix

# A matrix that is this much larger than its table is almost all padding.
_MAX_CELLS_PER_ROW = 50
_CELLS_ALWAYS_ALLOWED = 10**7


def pivot_scores(table: Table, roles: ColumnRoles, selection: ColumnSelection) -> AlignedScores:
    table = drop_blank_rows(table, roles)
    if roles.model is None:
        models, model_codes = [header.strip() for header in roles.scores], None
        if selection.models is None and not table.has_model_keys and selection.paired:
            is_present = [~table[header].is_missing for header in roles.scores]
            counts = np.array(list(map(np.count_nonzero, is_present)))
            notes = check_duplicate_names(models, counts, is_present.__getitem__, lambda _: "a column")
            table = table.add_notes(notes=notes)
    else:
        table, models, model_codes = _select_model_rows(table, roles, roles.model, selection)
    _check_folds(table, roles, selection.folds)
    repeat, folds = roles.repeat, selection.folds
    if selection.paired or roles.unit:
        units, labels = factorize_units(table, roles.unit, roles)
    else:
        units, labels = np.arange(table.row_count), Column(np.arange(table.row_count))
    if repeat is not None and folds is not None and (len(labels) <= folds or is_fold_name(repeat)):
        # Fold 1 of one repetition is another split than fold 1 of the next, so there is nothing to average.
        roles = replace(roles, unit=[repeat, *roles.unit], repeat=None)
        units, labels = factorize_units(table, roles.unit, roles)
    time_ranks = compute_time_ranks(roles.unit[0], labels) if len(roles.unit) == 1 else None
    if not selection.paired:
        if time_ranks is not None:  # each model's scores then follow in time order
            order = np.argsort(time_ranks[units], kind="stable")
            table, units, model_codes = (
                table.take(order),
                units[order],
                None if model_codes is None else model_codes[order],
            )
        labels = Column(np.arange(table.row_count if model_codes is None else np.bincount(model_codes).max()))
        time_ranks = None if time_ranks is None else np.arange(len(labels))
    shape = len(models), len(labels)
    if shape[0] * shape[1] > max(_CELLS_ALWAYS_ALLOWED, _MAX_CELLS_PER_ROW * table.row_count * len(roles.scores)):
        if selection.paired:
            raise PairingError(f"the models share almost no values of {format_list(roles.unit)}", parameter="unit")
        cause = f"one model has over {_MAX_CELLS_PER_ROW} times the mean number of rows of the {shape[0]:,} models"
        raise request_argument(cause, "models", "with fewer of them")
    matrices = {}
    for metric, headers, rows in _split_metrics(table, roles):
        part = table if isinstance(rows, slice) else table.take(rows)
        codes = None if model_codes is None else model_codes[rows]
        build = _build_matrix if selection.paired else build_unpaired_matrix
        matrix = build(part, roles, headers, codes, units[rows], shape, selection)
        if selection.paired and (roles.metric is not None or table.metadata.is_sparse):
            matrix = replace(matrix, applicable=np.asarray(~np.isnan(matrix.values).all(axis=0)))
        matrices[metric] = matrix
    scores = AlignedScores(
        models=tuple(models),
        matrices=matrices,
        units=labels,
        unit_header=" ".join(roles.unit),
        time_ranks=time_ranks,
        has_repeats=roles.repeat is not None,
        known_directions=table.metadata.directions,
        folds=folds,
        reading=" ".join([*table.metadata.parse_notes, _describe_roles(table, roles, selection.paired)]).strip(),
        notes=tuple(table.metadata.notes),
    )
    if not selection.paired:
        has_unit_clusters = roles.repeat is None and any(matrix.clusters is not None for matrix in matrices.values())
        return replace(scores, is_paired=False, unit_header=POSITION if has_unit_clusters else scores.unit_header)
    if roles.cluster is not None:
        rows = get_unit_rows(table, roles.cluster, units, shape[1])
        scores = replace(scores, cluster=table[roles.cluster].factorized.codes[rows])
    return _add_time_roles(scores, table, roles, units)


def _add_time_roles(scores: AlignedScores, table: Table, roles: ColumnRoles, units: Integers) -> AlignedScores:
    """Record whether the repeats, or a part of a compound unit, are dates or times."""
    scores = replace(
        scores, has_time_repeats=roles.repeat is not None and is_time_column(roles.repeat, table[roles.repeat])
    )
    headers = [header for header in roles.unit if len(roles.unit) > 1 and is_time_column(header, table[header])]
    if not headers:
        return scores
    header = max(headers, key=lambda header: table[header].unique_count)
    if table[header].unique_count < len(scores.units):
        return replace(scores, time_in_unit=header)
    labels = table[header].take(get_unit_rows(table, header, units, len(scores.units)))
    return replace(scores, time_ranks=compute_time_ranks(header, labels))


def _select_model_rows(
    table: Table, roles: ColumnRoles, header: str, selection: ColumnSelection
) -> tuple[Table, list[str], Integers]:
    """Return the rows of the selected models, their names, and each row's model."""
    codes, first_rows = table[header].factorized
    context = f" in the column {header!r}"
    if selection.models is None:
        check_model_count(len(first_rows), context, f"check {format_argument('model', ...)}")
    models = table[header].get_labels(first_rows)
    indices = select_models(models, selection, context)
    if len(models) <= MAX_MODELS and roles.unit and selection.paired:
        units = combine_codes([table[unit].factorized.codes for unit in roles.unit])
        notes = check_duplicate_names(
            models,
            np.bincount(codes),
            lambda index: np.bincount(units[codes == index]) > 0,
            lambda index: table.locate(first_rows[index], None),
            {models[index] for index in indices} if selection.models is not None else (),
        )
        table = table.add_notes(notes=notes)
    if selection.models is not None:
        new_codes = np.full(len(models), -1)
        new_codes[indices] = range(len(indices))
        rows = np.flatnonzero((codes := new_codes[codes]) >= 0)
        table, codes = table.take(rows), codes[rows]
    return table, [models[index] for index in indices], codes


def _check_folds(table: Table, roles: ColumnRoles, folds: int | None) -> None:
    """Raise InputError if the table's own columns contradict `folds`."""
    unit, repeat = roles.unit, roles.repeat
    if repeat is not None and is_fold_name(repeat) and not any(map(is_fold_name, unit)):
        is_one_dataset = all(map(is_repeat_name, unit))
        if is_one_dataset and folds is None:
            cause = f"the values of {format_list(unit)} repeat one cross-validation, so their means are not independent"
            raise request_argument(cause, "folds", "to compare the models, with the k of k-fold")
        if not is_one_dataset and folds is not None:
            cause = f"{format_argument('repeat', repeat)} averages over the folds, so the units are not folds"
            raise InputError(cause, parameter="folds", remedy=f"omit {format_argument('folds')}")
    headers = [header for header in (*unit, repeat) if header is not None and is_fold_name(header)]
    if folds is not None and headers and (count := max(table[header].unique_count for header in headers)) < folds:
        cause = f"must be the k of one k-fold repetition, but {headers[0]!r} has {count} values"
        raise InputError(f"{format_argument('folds', folds)} {cause}", parameter="folds")


def _split_metrics(table: Table, roles: ColumnRoles) -> Iterator[tuple[str, list[str], Integers | slice]]:
    """Yield each metric's name, columns and rows."""
    if roles.metric is not None:
        metrics = table[roles.metric].get_unique_labels()
        for name in as_list(roles.metric_names, metrics) or metrics:
            if (metric := match_name(name, metrics)) is None:
                cause = f"{name!r:.60} is neither a column nor a metric"
                raise request_argument(cause, "score", f"with some of {format_list(metrics, 20)}")
            yield metric, roles.scores, np.flatnonzero(table[roles.metric].factorized.codes == metrics.index(metric))
    elif roles.model is None:
        yield next(iter(roles.metric_names), "score"), roles.scores, slice(None)
    else:
        yield from ((header.strip(), [header], slice(None)) for header in roles.scores)


def _build_matrix(
    table: Table,
    roles: ColumnRoles,
    headers: list[str],
    models: Integers | None,
    units: Integers,
    shape: tuple[int, int],
    selection: ColumnSelection,
) -> ScoreMatrix:
    """Build one metric's matrix, from one column of a long table or all those of a wide one."""
    columns = [table.get_numbers(header) for header in headers]
    cells, cell_count = (units, shape[1]) if models is None else (models * shape[1] + units, shape[0] * shape[1])
    if roles.repeat is None:
        if len(cells) == cell_count and models is None and roles.metric is None:  # codes count up from 0
            return ScoreMatrix(np.stack(columns))
        check_unique_cells(table, roles, cells, cell_count)
        values = np.full(shape, np.nan)
        for target, column in zip(values if models is None else [values.reshape(-1)], columns, strict=True):
            target[cells] = column
        return ScoreMatrix(values)
    repeats, repeat_count = table[roles.repeat].factorized.codes, table[roles.repeat].unique_count
    check_unique_cells(table, roles, cells * repeat_count + repeats, cell_count * repeat_count)
    columns = [selection.missing.apply_to_rows(table, *each) for each in zip(headers, columns, strict=True)]
    if models is None:
        parts: list[tuple[Array, ...]] = [(units, repeats, column) for column in columns]
    else:
        parts = split_by_model(models, shape[0], units, repeats, columns[0])
    return average_repeats(parts, shape[1], are_independent=has_independent_repeats(roles.repeat, selection))


def _describe_roles(table: Table, roles: ColumnRoles, is_paired: bool) -> str:
    def format_headers(*headers: str) -> str:
        return format_list([repr(h.strip()) if h.strip() else "the unnamed column" for h in headers], quote=False)

    if roles.model is None:
        parts = [f"Read as a wide table: {len(roles.scores):,} columns of models"]
    elif table.has_source_column:
        parts = [f"Each file or table is one model, with scores in {format_headers(*roles.scores)}"]
    else:
        parts = [f"Read as a long table: scores in {format_headers(*roles.scores)}, models in {roles.model.strip()!r}"]
    no_unit = "one unit a row" if roles.model is None or not is_paired else "rows paired by position"
    parts.append(f"units in {format_headers(*roles.unit)}" if roles.unit else no_unit)
    others = {"metrics in": roles.metric, "averaged over": roles.repeat, "clusters in": roles.cluster}
    parts += [f"{role} {format_headers(header)}" for role, header in others.items() if header is not None]
    used = {"", *roles.scores, *roles.keys}
    unused = [header for header in table.columns if header not in used]
    return ", ".join(parts) + (f"; not used: {format_headers(*unused)}." if unused else ".")
