"""From the `data` argument to aligned scores: adapt, drop summaries, concatenate, assign roles and pivot."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from statkern._core.errors import InputError, format_argument, format_list, request_argument
from statkern._core.ids import encode_ids
from statkern._core.inputs import Integers, first_place, is_dask
from statkern._core.units import align
from statkern._table import sklearn_results
from statkern._table.adapters import as_table, has_tables
from statkern._table.column_classes import check_one_quantity, is_identifier
from statkern._table.column_names import is_key_name, is_repeat_name
from statkern._table.column_roles import assign_roles
from statkern._table.columns import Column
from statkern._table.concat import concatenate_models, concatenate_rows
from statkern._table.pivot import pivot_scores
from statkern._table.reshape import melt_model_rows, stack_header_levels
from statkern._table.scores import AlignedScores
from statkern._table.selection import ColumnSelection, as_list, check_unique_models, select_models
from statkern._table.summary_rows import drop_derived_scores, drop_summary_rows
from statkern._table.table import Table, match_name


class FileTables(dict[str, Table]):
    """The tables of a list of files, by model name. With `model`, they are instead the parts of one table."""


def read_scores(data: Any, selection: ColumnSelection) -> AlignedScores:
    """Read a mapping from model to scores or to a table of them, or one table in any form."""
    unit_name = " ".join(map(str, as_list(selection.unit)))
    read = read_model_tables if has_tables(data) else _read_arms if _has_arms(data, selection) else _read_one_table
    table, selection = read(data, selection)
    table, selection = _apply_format_defaults(table, selection)
    roles = assign_roles(table, selection)
    if selection.independent_repeats and roles.repeat is None:
        raise request_argument(
            f"{format_argument('independent_repeats', True)} describes repeats", "repeat", "to name their column"
        )
    scores = drop_derived_scores(pivot_scores(table, roles, selection), selection)
    if roles.model is None and selection.models is None:
        models = set(scores.models)
        headers = [header for header in roles.scores if header.strip() in models]
        check_one_quantity(table, headers, roles.unused_identifiers, has_unit=bool(roles.unit))
    if len(roles.unit) > 1 and selection.folds is None and not selection.cluster:
        scores = replace(scores, repeat_in_unit=next(filter(is_repeat_name, roles.unit[::-1]), None))
    if selection.paired:
        matrices = {name: selection.missing.fill(matrix, matrix.applicable) for name, matrix in scores.matrices.items()}
        scores = replace(scores, matrices=matrices)
    if read is _read_arms or table.has_model_keys:  # `unit` is only a name
        return replace(
            scores, unit_header=unit_name or scores.unit_header, reading=" ".join(table.metadata.parse_notes)
        )
    return scores


def _has_arms(data: Any, selection: ColumnSelection) -> bool:
    """Return whether `data` maps unpaired models to their scores, rather than headers to the columns of a table."""
    if selection.paired or not isinstance(data, Mapping) or sklearn_results.is_cv_results(data):
        return False
    if any(match_name(name, map(str, data)) is not None for name in selection.get_key_names()):
        return False
    tables = [as_table({header: values}, "data") for header, values in data.items()]
    has_text = any(not table[str(header)].is_numeric for header, table in zip(data, tables, strict=True))
    return len({table.row_count for table in tables}) > 1 or not (has_text or any(map(is_key_name, map(str, data))))


def _read_arms(data: Mapping[Any, Any], selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    """Read a mapping from model to the scores of its own units as a long table."""
    score, headers = str(_get_metric_name(data, selection) or "score"), list(map(str, data))
    check_unique_models(headers)
    items, tables = list(data.items()), {}
    for index in select_models(headers, selection):
        header, table = headers[index], drop_summary_rows(as_table(dict([items[index]]), "data"), ColumnSelection())
        index_headers = [other for other in table.columns if other != header and selection.unit is None]
        tables[header] = table.select(index_headers).add_columns({score: Column(table.get_numbers(header))})
    table, selection = concatenate_models(tables, selection._replace(score=score, unit=None))
    return add_cluster_column(table, selection)


def _get_metric_name(data: Mapping[Any, Any], selection: ColumnSelection) -> Any:
    """Return the name of the only metric of a mapping from model to scores, if it has one."""
    if selection._replace(unit=None).get_key_names() or as_list(selection.score)[1:]:
        cause = "data maps models to the scores of one metric, so it has no columns for other roles"
        raise InputError(cause, remedy="pass a table; cluster can also be one identifier for each unit")
    name, *other_names = {getattr(values, "name", None) for values in data.values()} or {None}
    return next(iter(as_list(selection.score)), name if isinstance(name, str) and not other_names else None)


def _read_one_table(data: Any, selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    sources = data.values() if isinstance(data, Mapping) else [] if is_dask(data) else [data]
    labelled = next((source for source in sources if hasattr(source, "iloc")), None)
    selection = selection._replace(cluster=align({"data": labelled, "cluster": selection.cluster})["cluster"])
    if isinstance(data, Mapping) and not sklearn_results.is_cv_results(data):
        table, selection = _read_mapping(data, selection)
    else:
        table = as_table(
            stack_header_levels(data, selection) if labelled is data and getattr(data, "ndim", 0) == 2 else data, "data"
        )
    if table.metadata.unit is not None and selection.models is None:
        raise InputError(f"{table.name} holds one model's scores", remedy="give a file for each model")
    table, selection = add_cluster_column(table, selection)
    if sklearn_results.is_cv_results(table.columns):
        return sklearn_results.melt_cv_results(table, selection)
    long, selection = melt_model_rows(table := drop_summary_rows(table, selection), selection)
    return table if long is table else drop_summary_rows(long, selection), selection


def read_model_tables(data: Mapping[Any, Any], selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    """Concatenate a table for each model."""
    names, sources = list(map(str, data)), list(data.values())
    if selection.model is not None:
        if not isinstance(data, FileTables):
            cause = f"the keys of data name the models, so {format_argument('model')} does not apply"
            raise InputError(cause, parameter="model")
        table = concatenate_rows([drop_summary_rows(source, selection) for source in sources], "the files")
        table = table.add_notes(parse_notes=[f"The rows of {len(sources)} files are read as one table."])
        return add_cluster_column(replace(table, row_numbers=None), selection)
    selected = {names[index]: sources[index] for index in select_models(names, selection)}
    if all(map(sklearn_results.is_cross_validate_result, selected.values())):
        selected = sklearn_results.read_cross_validate(selected)
    tables = {}
    for name, source in selected.items():
        if isinstance(source, Mapping) and all(isinstance(row, Mapping) for row in source.values()):
            source = [{"unit": str(unit), **row} for unit, row in source.items()]  # as pytrec_eval returns it
        tables[name] = drop_summary_rows(as_table(source, f"data[{name!r}]"), selection)
    return add_cluster_column(*concatenate_models(tables, selection))


def factorize_clusters(cluster: Any) -> Integers:
    codes = encode_ids(cluster, "cluster").codes
    if (codes < 0).any():
        remedy = "give every unit a cluster, if only its own"
        raise InputError("is missing", location=first_place("cluster", codes < 0), remedy=remedy)
    return codes


def _read_mapping(data: Mapping[Any, Any], selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    """Read a mapping of columns. Unless one holds identifiers, its keys are models, and `unit` is only a name."""
    check_unique_models(headers := list(map(str, data)))
    if any(match_name(name, headers) is not None for name in selection.get_key_names()):
        return as_table(data, "data"), selection
    if selection.models is not None and all(match_name(name, headers) for name in as_list(selection.models)):
        items = list(data.items())
        data = dict(items[index] for index in select_models(headers, selection))
    table, headers = as_table(data, "data"), list(map(str, data))
    keys = [
        table[header]
        for header in headers
        if len(headers) > 1 + selection.paired and is_identifier(header, table[header])
    ]
    if any(not key.is_numeric or key.present_values.max(initial=0) > 1 for key in keys):  # 0/1 values are scores
        return table, selection
    score = _get_metric_name(data, selection)
    index = [header for header in table.columns if header not in headers]
    if index == [""] and table[""].is_numeric and not table[""].is_distinct:  # row numbers after a concatenation
        table, index = table.select(headers), []
    return replace(table, has_model_keys=True), selection._replace(score=score, unit=index)


def add_cluster_column(table: Table, selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    """Turn a `cluster` that is an array into a column."""
    if selection.cluster is None or isinstance(selection.cluster, str):
        return table, selection
    column, header = Column(factorize_clusters(selection.cluster)), "the cluster argument"
    if len(column) != table.row_count:
        cause = f"cluster has {len(column):,} identifiers, but there are {table.row_count:,} rows"
        raise InputError(cause, parameter="cluster", remedy="give one for each row, or the name of a column")
    return table.add_columns({header: column}), selection._replace(cluster=header)


def _apply_format_defaults(table: Table, selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    metadata, unsupported = table.metadata, table.metadata.unsupported_metrics
    scores = as_list(selection.score, [*table.columns, *unsupported])
    requested = [name for name in scores if match_name(name, unsupported)]
    if unsupported and (requested or not scores):
        fact = f"{format_list(requested or unsupported, 1000)}: such a metric is not a mean of one number for each unit"
        if requested or not metadata.scores:
            raise InputError(f"cannot compare {fact}", parameter="score")
        table = table.add_notes(notes=[f"Not compared: {fact}."])
    unit = metadata.unit if selection.unit is None else selection.unit
    repeat = selection.repeat or (None if metadata.repeat in as_list(unit, list(table.columns)) else metadata.repeat)
    score = selection.score or [name for name in metadata.scores if name in table.columns] or None
    are_independent = selection.independent_repeats or (
        metadata.has_independent_repeats and repeat is not None and table.match_header(repeat) == metadata.repeat
    )
    return table, selection._replace(score=score, unit=unit, repeat=repeat, independent_repeats=are_independent)
