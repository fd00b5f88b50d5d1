"""Remove totals, means and other summaries. A label only nominates a row or a model: its values decide."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from statkern._core.errors import InputError, format_list
from statkern._core.inputs import Floats, Integers, Mask
from statkern._table.column_classes import classify_columns
from statkern._table.column_names import is_index_name, is_model_name, tokenize_name
from statkern._table.columns import combine_codes
from statkern._table.scores import AlignedScores
from statkern._table.selection import ColumnSelection, as_list
from statkern._table.summary_statistics import (
    DEVIATIONS,
    LABELLED_LIMIT,
    SUM_OR_MEAN,
    UNLABELLED_LIMIT,
    WEAK_LIMIT,
    Statistic,
    combine_probabilities,
    compute_match_probabilities,
    find_summary_unit,
    is_difference,
)
from statkern._table.table import Table


def _count(values: Floats, axis: int) -> Floats:
    return np.asarray(np.count_nonzero(~np.isnan(values), axis=axis), np.float64)


_STATISTICS: dict[str, tuple[Statistic, ...]] = {
    r"totals?|subtotals?|sum|means?|averages?|avg|overall|all|summary|gesamt|summe|mittelwert|moyenne|somme|promedio"
    r"|合计|总计|合計|平均": SUM_OR_MEAN,
    r"geomean|geometric.?mean": (lambda values, axis: np.exp(np.nanmean(np.log(values), axis=axis)),),
    r"median|50%": (np.nanmedian,),
    r"std|stdev|stddev|sd|standard.?deviation": DEVIATIONS,
    r"var|variance": (partial(np.nanvar, ddof=1), np.nanvar),
    r"se|sem|stderr": (lambda values, axis: DEVIATIONS[0](values, axis=axis) / np.sqrt(_count(values, axis)),),
    r"min|minimum": (np.nanmin,),
    r"max|maximum": (np.nanmax,),
    r"count|n": (_count,),
    r"25%": (partial(np.nanquantile, q=0.25),),
    r"75%": (partial(np.nanquantile, q=0.75),),
    r"rank|wins|best": (),
}
_QUALIFIER = r"grand|macro|micro|weighted|arithmetic|column|of|ranks?|scores?|accuracy|dev|all|total|mean|avg|average"
_QUALIFIER += r"|users|topics|queries|folds|seeds|tasks|datasets|models|rows"
_SEPARATOR = r"[^\w\n%]*_*"
# It matches a line, so that one search covers a million labels. Group i + 1 is entry i of `_STATISTICS`.
_LABEL = re.compile(
    rf"\n{_SEPARATOR}(?:(?:{_QUALIFIER}){_SEPARATOR})*?(?:{'|'.join(f'({names})' for names in _STATISTICS)})"
    rf"(?:{_SEPARATOR}(?:{_QUALIFIER}))*{_SEPARATOR}(?=\n)",
    re.IGNORECASE,
)
_DIFFERENCE_WORDS = frozenset({"diff", "difference", "delta", "δ", "gap", "gain", "lift", "improvement"})
_MAX_GROUP_KEYS = 4
_NEAR_MEAN = 0.5  # standard deviations


class _Candidate(NamedTuple):
    """The rows that have one summary label in one column. A blank cell is the label ""."""

    header: str
    label: str
    rows: Mask
    statistics: tuple[Statistic, ...]
    limit: float  # on the probability of a coincidence


def drop_summary_rows(table: Table, selection: ColumnSelection) -> Table:
    """Drop the labelled rows that equal a statistic of the other rows, of the table or of a group, with a note."""
    if table.metadata.unit is not None:
        return table
    keys = [header for name in selection.get_key_names() if (header := table.match_header(name)) is not None]
    scores = [header for name in as_list(selection.score) if (header := table.match_header(name)) is not None]
    is_fully_named = scores and selection.model is not None and selection.unit is not None
    others = [] if is_fully_named else [header for header in table.columns if header not in (*keys, *scores)]
    identifiers, numeric = ([], others) if table.has_model_keys else classify_columns(table, others)
    if table.has_model_keys:
        scores = [header for header in others if header]
    keys, scores = [*keys, *identifiers], scores or numeric
    named_models = set(map(str, (*as_list(selection.models), selection.baseline)))
    candidates = [each for each in _find_candidates(table, keys, numeric) if each.label not in named_models]
    if not candidates or not scores:
        return table
    values = np.array([table[header].numbers.values for header in scores], np.float64)
    # Labels such as "SD" can be units beside a real total, so the total is tested with and without their rows.
    is_candidate, is_total = np.zeros((2, table.row_count), bool)
    for candidate in candidates:
        is_candidate |= candidate.rows & bool(candidate.label)
        is_total |= candidate.rows & (candidate.statistics is SUM_OR_MEAN)
    is_summary, labels, unconfirmed = np.zeros(table.row_count, bool), list[str](), []
    for candidate in sorted(candidates, key=lambda each: each.statistics is not SUM_OR_MEAN):
        if candidate.statistics is not SUM_OR_MEAN and not labels:  # without a total, "max" is more likely a unit
            candidate = candidate._replace(limit=UNLABELLED_LIMIT)
        exclusions = {(mask := extra | candidate.rows).tobytes(): mask for extra in (is_candidate, is_total, False)}
        if any(_is_summary(table, candidate, keys, values, ~excluded) for excluded in exclusions.values()):
            is_summary |= candidate.rows
            labels.append(candidate.label)
        else:
            unconfirmed.append(candidate)
    category_headers = {table.match_header(name) for name in (selection.model, selection.cluster) if type(name) is str}
    notes = []
    for candidate in unconfirmed:
        rows, header = candidate.rows & ~is_summary & ~np.isnan(values).all(axis=0), candidate.header
        is_category = header in category_headers or is_model_name(header) or rows.sum() > table[header].unique_count
        if candidate.label and rows.any() and not is_category:
            notes += _check_unconfirmed(table, candidate._replace(rows=rows), values, ~is_candidate, is_summary)
    if count := int(np.count_nonzero(is_summary)):
        notes.append(
            f"Left out {table.locate_first(is_summary)}{f' and {count - 1:,} more' * (count > 1)}, labelled "
            f"{format_list(dict.fromkeys(labels))}, whose values summarize the other rows."
        )
        table = table.take(np.flatnonzero(~is_summary))
    return table.add_notes(notes=notes)


def drop_derived_scores(scores: AlignedScores, selection: ColumnSelection) -> AlignedScores:
    """Drop a model that is a summary or a difference of the others, and a unit that is their sum or mean."""
    matrices, notes = [matrix.values for matrix in scores.matrices.values()], []
    models = list(range(len(scores.models)))
    if selection.models is None and len(models) > 2:
        statistics = dict(_match_labels(scores.models))
        differences = [index for index in models if _DIFFERENCE_WORDS.intersection(tokenize_name(scores.models[index]))]
        others = [index for index in models if index not in statistics and index not in differences]
        for index in dict.fromkeys([*statistics, *differences]) if len(others) > 1 else ():
            is_derived = all(_is_derived(values[index], values[others], statistics.get(index)) for values in matrices)
            if is_derived and scores.models[index] != str(selection.baseline):
                models.remove(index)
                notes.append(f"Left out {scores.models[index]!r}, which is computed from the other models' scores.")
    if notes or len(matrices) > 1:
        matrices = [np.concatenate([values[models] for values in matrices])]
    summary, unit_notes = find_summary_unit(matrices[0], lambda index: f"unit {scores.units.get_label(index)!r:.60}")
    if not notes and not unit_notes:
        return scores
    units = np.delete(np.arange(len(scores.units)), [] if summary is None else summary)
    return scores.take(models, units, [*notes, *unit_notes])


def _is_derived(claimed: Floats, others: Floats, statistics: tuple[Statistic, ...] | None) -> bool:
    if statistics is None:
        return is_difference(claimed, others)
    probabilities = compute_match_probabilities(others.T, claimed, statistics)
    return probabilities is not None and combine_probabilities(probabilities) < LABELLED_LIMIT


def _match_labels(labels: Sequence[str]) -> Iterator[tuple[int, tuple[Statistic, ...]]]:
    """Yield the index of each label that names a summary, and the statistics that it can stand for."""
    text = "\n".join(["", *(label[:40].replace("\n", " ") for label in labels), ""])
    index = position = 0
    for match in _LABEL.finditer(text):
        index, position = index + text.count("\n", position, match.start()), match.start()
        yield index, list(_STATISTICS.values())[(match.lastindex or 1) - 1]


def _find_candidates(table: Table, keys: list[str], numeric: list[str]) -> Iterator[_Candidate]:
    for header in dict.fromkeys([*keys, *numeric]):
        column = table[header]
        words = column.find_words()
        codes, labels = list(words), list(words.values())
        matches = [(codes[index], labels[index], statistics) for index, statistics in _match_labels(labels)]
        if header in keys and (header or not column.is_numeric) and column.factorized.codes.min(initial=0) < 0:
            matches.append((-1, "", SUM_OR_MEAN))
        for code, label, statistics in matches[:100]:
            if 2 * np.count_nonzero(rows := column.factorized.codes == code) < table.row_count:
                yield _Candidate(header, label, rows, statistics, LABELLED_LIMIT if label else WEAK_LIMIT)


def _is_summary(table: Table, candidate: _Candidate, keys: list[str], values: Floats, is_part: Mask) -> bool:
    """Return whether each of the candidate's rows summarizes the rows in `is_part` that share some of its keys."""
    rows = np.flatnonzero(candidate.rows)
    codes = [table[key].factorized.codes for key in keys if key != candidate.header and not is_index_name(key)]
    is_shared = np.array([(own[rows] >= 0) & np.isin(own[rows], own[is_part]) for own in codes]).reshape(-1, len(rows))
    # A grand total has fewer keys than the totals of the groups.
    for pattern in np.unique(is_shared, axis=1).T if codes else [np.zeros(0, bool)]:
        own_rows = rows[(pattern == is_shared.T).all(axis=1)]
        usable = [own for own, shared in zip(codes, pattern, strict=True) if shared][:_MAX_GROUP_KEYS]
        subsets = chain.from_iterable(combinations(usable, size) for size in range(len(usable), -1, -1))
        groupings = (combine_codes([np.zeros(table.row_count, np.int64), *subset]) for subset in subsets)
        if not any(_matches_groups(candidate, own_rows, groups, values, is_part) for groups in groupings):
            return False
    return True


def _matches_groups(candidate: _Candidate, rows: Integers, groups: Integers, values: Floats, is_part: Mask) -> bool:
    row_of_group = np.full(groups.max() + 1, -1)
    row_of_group[groups[rows]] = np.arange(len(rows))
    if np.count_nonzero(row_of_group >= 0) < len(rows):  # a group has one summary with a given label
        return False
    members = np.flatnonzero(is_part & (row_of_group[groups] >= 0))
    members = members[np.argsort(row_of_group[groups[members]], kind="stable")]
    sizes = np.bincount(row_of_group[groups[members]], minlength=len(rows))
    if sizes.max() < 2 or len(rows) * sizes.max() > 10**6 + 4 * len(groups):
        return False
    parts = np.full((len(rows), sizes.max()), np.nan)
    is_filled, matches = np.arange(sizes.max()) < sizes[:, None], []
    for column in values[~np.isnan(values[:, rows]).all(axis=1)]:
        parts[is_filled] = column[members]
        matches.append(compute_match_probabilities(parts, column[rows], candidate.statistics))
    matched = [probabilities for probabilities in matches if probabilities is not None]
    limit = candidate.limit if len(matched) == len(matches) else min(candidate.limit, WEAK_LIMIT)
    return 2 * len(matched) >= len(matches) > 0 and combine_probabilities(np.concatenate(matched)) < limit


def _check_unconfirmed(
    table: Table, candidate: _Candidate, values: Floats, is_part: Mask, is_summary: Mask
) -> list[str]:
    """Raise InputError if a row that fails the test could still be a summary, such as an outdated or weighted one."""
    parts, claimed = np.ma.masked_invalid(values[:, is_part]), np.ma.masked_invalid(values[:, candidate.rows])
    if not parts.count():
        return []
    low, high = parts.min(axis=1, keepdims=True), parts.max(axis=1, keepdims=True)
    is_outside = bool(((claimed < 2 * low - high) | (claimed > 2 * high - low)).any())
    is_near_mean = bool((abs(claimed.mean(axis=1) - parts.mean(axis=1)) <= _NEAR_MEAN * parts.std(axis=1)).all())
    is_trailing = np.flatnonzero(candidate.rows)[-1] > np.flatnonzero(is_part)[-1]
    location, is_total = table.locate_first(candidate.rows), candidate.statistics is SUM_OR_MEAN
    if (is_total and (is_outside or (is_trailing and is_near_mean))) or (
        is_summary.any() and (is_outside or is_summary[: np.argmax(candidate.rows)][-1:].any())
    ):
        raise InputError(
            f"is labelled {candidate.label!r} like a summary, but its values are not that summary of the other rows",
            location=location,
            remedy="remove the row if it is a summary, or rename it if it is a unit",
        )
    return [f"Kept {location}, labelled {candidate.label!r}: it is not the sum or mean of other rows."] * is_total
