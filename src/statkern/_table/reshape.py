"""Reshape scores that come in other layouts: a row for each model, or several levels of pandas headers."""

from dataclasses import replace
from typing import Any

import numpy as np

from statkern._core.errors import InputError, request_argument
from statkern._table.column_classes import classify_columns
from statkern._table.column_names import is_model_name
from statkern._table.columns import Column, TextColumn
from statkern._table.direction import find_cost_words, get_metric_term
from statkern._table.selection import ColumnSelection, as_list
from statkern._table.table import Table


def melt_columns(table: Table, models: Column, unit: str, units: list[str], scores: dict[str, list[str]]) -> Table:
    """Return the long form of a table with a row for each model. `scores` has each metric's column for each unit."""
    rows, indices = np.tile(np.arange(table.row_count), len(units)), np.repeat(np.arange(len(units)), table.row_count)
    columns = {"model": models.take(rows), unit: TextColumn.from_labels(units, indices)}
    columns |= {name: Column(np.concatenate(list(map(table.get_numbers, headers)))) for name, headers in scores.items()}
    first = next(iter(scores.values()))
    return replace(
        table,
        columns=columns,
        row_count=len(rows),
        locate=lambda row, header: table.locate(rows[row], scores.get(header or "", first)[indices[row]]),
        row_numbers=None,
    )


def melt_model_rows(table: Table, selection: ColumnSelection) -> tuple[Table, ColumnSelection]:
    """Melt a table with a row for each `model` and a column for each unit, as papers print it. Others are unchanged."""
    if selection.model is None or selection.unit is not None or any(map(table.match_header, as_list(selection.score))):
        return table, selection
    if not table[model := table.get_header(selection.model, "model")].is_distinct:
        return table, selection
    units = classify_columns(table, [header for header in table.columns if header != model]).values
    if metrics := [header for header in units if get_metric_term(header) or find_cost_words(header)]:
        raise InputError(
            f"the table has one value of {metrics[0]!r:.60} for each model, but a test needs each model's score on "
            "many users, items, seeds or data sets"
        )
    if len(units) < 2:
        return table, selection
    score = str(next(iter(as_list(selection.score)), "score"))
    long = melt_columns(table, table[model], "column", units, {score: units})
    return long, selection._replace(model="model", unit="column", score=score)


def stack_header_levels(frame: Any, selection: ColumnSelection) -> Any:
    """Return a pandas frame whose headers are only metrics or only models: any other level joins the index."""
    levels = list(frame.columns.names)
    index_has_models = any(name == selection.model or is_model_name(str(name)) for name in frame.index.names if name)
    if len(levels) == 1:
        if isinstance(levels[0], str) and index_has_models:  # as in any wide table, `score` only names the metric
            return frame.stack().rename(next(iter(as_list(selection.score)), None))
        return frame
    if keys := [header for header in frame.columns if not any(part != "" for part in header[1:])]:
        frame = frame.set_index(keys).rename_axis([header[0] for header in keys])  # undoes reset_index
        return stack_header_levels(frame, selection)
    if not any(levels) and index_has_models:  # as after groupby(...).agg(["mean", "std"])
        return frame.set_axis([" ".join(map(str, header)) for header in frame.columns], axis=1)
    if any(levels):
        kept = [index for index, level in enumerate(levels) if level is None]
    else:
        labels = [set(frame.columns.get_level_values(index)) for index in range(len(levels))]
        kept = [index for index, own in enumerate(labels) if len(own) == 1 or own & set(as_list(selection.score))][:1]
        levels = [None if index in kept else "model" for index in range(len(levels))]
    if len(kept) > 1 or len(set(levels)) < len(levels):
        advice = "or name the levels, as in data.rename_axis(columns=['model', 'metric'])"
        raise request_argument("data has several levels of headers, and any could name the models", "score", advice)
    frame = frame.rename_axis(index=["unit"] if frame.index.names == [None] else frame.index.names, columns=levels)
    return frame.stack([level for level in levels if level is not None])
