"""Concatenate the tables of several models, or the parts of one table, to one long table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from statkern._core.errors import Element, InputError, PairingError, format_list, request_argument
from statkern._table.column_classes import classify_columns
from statkern._table.column_names import is_index_name, is_metric_column_name, is_model_name
from statkern._table.column_roles import is_numeric_key
from statkern._table.columns import Column, TextColumn, concatenate_columns
from statkern._table.selection import POSITION, ColumnSelection, as_list
from statkern._table.table import LazyColumns, Metadata, Table


def concatenate_rows(tables: Sequence[Table], name: str) -> Table:
    """Return the rows of all `tables`, in the columns that they all have."""
    headers = {header: [table.match_header(header) for table in tables] for header in tables[0].columns}
    shared = {header: list(map(str, own)) for header, own in headers.items() if None not in own}
    if not shared:
        raise InputError(f"the tables have no column in common: {_format_columns(tables)}")
    starts = np.cumsum([0, *(table.row_count for table in tables)])

    def locate(row: int, header: str | None) -> str | Element:
        index = int(np.searchsorted(starts, row, side="right")) - 1
        return tables[index].locate(int(row - starts[index]), shared[header][index] if header in shared else None)

    def load_column(header: str) -> Column:
        return concatenate_columns([table[own] for table, own in zip(tables, shared[header], strict=True)])

    numbers = [np.arange(table.row_count) if table.row_numbers is None else table.row_numbers for table in tables]
    metadata = _merge_metadata(tables, list(shared))
    return Table(LazyColumns(shared, load_column), int(starts[-1]), name, locate, metadata, np.concatenate(numbers))


def concatenate_models(sources: Mapping[str, Table], selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    """Return one long table of each model's table, and `selection` with the columns that name models and units."""
    if empty := [name for name, table in sources.items() if not table.row_count]:
        raise InputError(f"the model {empty[0]!r:.60} has no scores", remedy="remove it")
    tables = list(sources.values())
    _check_fingerprints(tables)
    headers = [header for table in tables for header in table.columns]
    scores, keys = as_list(selection.score, headers), as_list(selection.get_key_names(), headers)
    named = [*scores, *selection.reserved, *selection._replace(unit=None).get_key_names()]
    tables = [_drop_model_columns(table, [*named, *keys]) for table in _add_unanswered_units(tables)]
    identifiers = [] if tables[0].metadata.unit else [_find_identifiers(table, named) for table in tables]
    for index in range(1, len(identifiers) if as_list(selection.unit) != [POSITION] else 0):
        tables[index] = _rename_key(tables[0], identifiers[0], tables[index], identifiers[index])
    for name in (*keys, *named):
        if 0 < len(missing := [table for table in tables if table.match_header(name) is None]) < len(tables):
            raise InputError(f"has no column {name!r:.60} ({_format_columns(missing[:1])})", location=missing[0].name)
    table = concatenate_rows(tables, "the sources")
    has_named_scores = bool(scores or selection.reserved or table.metadata.unsupported_metrics)
    if not has_named_scores and not classify_columns(table, list(table.columns)).values:
        cause = f"the sources share no column of scores ({_format_columns(tables)})"
        raise InputError(cause, parameter="score", remedy="give it one name in all of them")
    model = "model" + "_" * max((len(header) for header in table.columns if is_model_name(header)), default=0)
    codes = np.repeat(np.arange(len(tables)), [own.row_count for own in tables])
    table = replace(table.add_columns({model: TextColumn.from_labels(list(sources), codes)}), has_source_column=True)
    selection = selection._replace(model=model, models=None)
    if selection.unit is None and identifiers and selection.paired:
        selection = selection._replace(unit=_infer_pairing(table, tables, identifiers, named, model))
    return table, selection


def _format_columns(tables: Sequence[Table]) -> str:
    return "; ".join(f"{table.name} has {format_list(filter(None, table.columns))}" for table in tables[:3])


def _merge_metadata(tables: Sequence[Table], headers: list[str]) -> Metadata:
    every = [table.metadata for table in tables]
    scores = dict.fromkeys(score for own in every for score in own.scores)
    notes = [note for own in every for note in own.notes]
    if unshared := [score for score in scores if score not in headers]:
        notes.append(f"Not compared, because not every source has them: {format_list(unshared, 50)}.")
    return Metadata(
        parse_notes=list(dict.fromkeys(note for own in every for note in own.parse_notes)),
        notes=list(dict.fromkeys(notes)),
        unit=every[0].unit,
        repeat=next((own.repeat for own in every if own.repeat in headers), None),
        scores=[score for score in scores if score in headers],
        directions={metric: direction for own in every for metric, direction in own.directions.items()},
        unsupported_metrics=list(dict.fromkeys(metric for own in every for metric in own.unsupported_metrics)),
        has_independent_repeats=all(own.has_independent_repeats for own in every),
        is_sparse=any(own.is_sparse for own in every),
    )


def _check_fingerprints(tables: Sequence[Table]) -> None:
    first_seen: dict[str, tuple[str, str]] = {}
    for table in tables:
        for unit, fingerprint in table.metadata.fingerprints.items():
            expected, source = first_seen.setdefault(unit, (fingerprint, table.name))
            if expected != fingerprint:
                cause = f"{source} and {table.name} have different content for {table.metadata.unit} {unit!r:.60}"
                raise InputError(cause, remedy="compare runs of one task, on one version of its data")


def _add_unanswered_units(tables: list[Table]) -> list[Table]:
    """Add a row of zeros for each unit that a source counts as 0 without listing it."""
    if not any(table.metadata.unanswered_count for table in tables):
        return tables
    units = [table[table.metadata.unit].get_unique_labels() if table.metadata.unit else [] for table in tables]
    all_units = dict.fromkeys(unit for own in units for unit in own)
    padded = []
    for table, own in zip(tables, map(set, units), strict=True):
        if (count := table.metadata.unanswered_count) and table.metadata.unit:
            labels = [unit for unit in all_units if unit not in own]
            if len(labels) > count:
                cause = f"{table.name} lacks {len(labels):,} topics, but its summary has {count:,} unanswered"
                raise InputError(cause, remedy="evaluate all runs with the same judgments")
            labels += [f"unanswered {number + 1}" for number in range(count - len(labels))]
            columns = dict.fromkeys(table.columns, Column(np.zeros(count)))
            columns[table.metadata.unit] = TextColumn.from_labels(labels, np.arange(count))
            zeros = replace(table, columns=columns, row_count=count, locate=lambda row, _: "an unanswered topic")
            table = concatenate_rows([table, zeros], table.name)
        padded.append(table)
    return padded


def _drop_model_columns(table: Table, named: list[str]) -> Table:
    """Drop the columns that name the table's own model, since its source does."""
    headers = [header for header in table.columns if is_model_name(header) and header not in named]
    for header in headers:
        if not table[header].is_numeric and table[header].unique_count > 1:
            cause = f"{table.name} has several values in its column {header!r:.60}, but each source is one model"
            raise request_argument(cause, "model", "to read a list of files as one table", header)
    return table.select(header for header in table.columns if header not in headers or table[header].unique_count > 1)


def _find_identifiers(table: Table, named: list[str]) -> list[str]:
    """Return the columns that could identify the rows. A row number in order says no more than the position does."""
    taken = set(map(table.match_header, named))
    free = [header for header in table.columns if header not in taken and not is_metric_column_name(header)]
    headers = [header for header in classify_columns(table, free).identifiers if table[header].unique_count > 1]
    return [header for header in headers if not (is_index_name(header) and _is_row_number(table[header]))]


def _is_row_number(column: Column) -> bool:
    starts = (0, 1) if column.is_numeric else ()
    return any(np.array_equal(column.numbers.values, np.arange(start, start + len(column))) for start in starts)


def _share_labels(one: Column, other: Column) -> bool:
    """Return whether two columns have most of their labels in common."""
    shared_count = one.unique_count + other.unique_count - concatenate_columns([one, other]).unique_count
    return 2 * shared_count > max(one.unique_count, other.unique_count)


def _rename_key(first: Table, first_keys: list[str], table: Table, keys: list[str]) -> Table:
    """Give an identifier column of `table` the header that it has in `first`, if most of their labels match."""
    unmatched = [header for header in first_keys if table.match_header(header) is None]
    pairs = [(one, other) for one in unmatched for other in keys if first.match_header(other) is None]
    matches = [(one, other) for one, other in pairs if _share_labels(first[one], table[other])]
    if len(matches) != 1:
        return table
    [(new, old)] = matches
    headers = [new if header == old else header for header in table.columns]
    renamed = table.add_columns({new: table[old]}).select(headers)
    return renamed.add_notes(parse_notes=[f"The column {old!r} of {table.name} has the identifiers of {new!r}."])


def _infer_pairing(
    table: Table, sources: list[Table], identifiers: list[list[str]], named: list[str], model: str
) -> str | None:
    """Return `POSITION` if no column could be an identifier, and None if role inference has to choose one."""
    taken = {model, *map(table.match_header, named)}
    shared = [header for header in table.columns if header not in taken]
    headers = [header for own in identifiers for header in own]
    candidates = [header for header in headers if not is_index_name(header)]
    if any(map(table.match_header, candidates)):
        return None
    if not candidates:
        numeric = classify_columns(table, shared).values
        spare = numeric if named or len(numeric) > 1 else []
        if any(is_numeric_key(table, header, [model]) for header in spare):
            return None
        integers = [header for header in spare if table[header].is_integer]
        candidates = [h for h in integers if all(own[own.match_header(h) or h].is_distinct for own in sources)]
    if not candidates and any(header in table.columns for header in headers):
        return None  # pandas' index labels
    if candidates := candidates or headers:
        cause = f"{format_list(dict.fromkeys(candidates))} could identify the rows, but the sources do not share its "
        advice = "if they list the same units in the same order, or give them the same column of identifiers"
        raise request_argument(
            f"{cause}values ({_format_columns(sources)})", "unit", advice, POSITION, error_type=PairingError
        )
    return POSITION
