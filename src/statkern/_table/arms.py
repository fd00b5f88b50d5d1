"""Split a table's rows into the two arms of an A/B test, and check that the rows of an arm are independent."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from statkern._core.errors import InputError, format_argument, format_list, request_argument
from statkern._core.inputs import Integers
from statkern._table.column_names import (
    is_fold_name,
    is_identifier_name,
    is_index_name,
    is_key_name,
    is_repeat_name,
    is_step_name,
    is_time_name,
    normalize_column_name,
    tokenize_name,
)
from statkern._table.columns import combine_codes, format_label
from statkern._table.selection import POSITION, as_list, get_baseline_index
from statkern._table.table import Table

_MAX_CATEGORY_COUNT = 9  # a column with so few values is a category, unless it is named like a key


def split_arms(
    table: Table, roles: Mapping[str, str], arms: Sequence[object] | None, baseline: object, nan_policy: str
) -> dict[str, Integers]:
    """Return the rows of each arm, the baseline last. `roles` has the header of "group", and perhaps of "cluster"."""
    header = roles["group"]
    codes, labels = table[header].factorized.codes, table[header].get_unique_labels()
    names = list(dict.fromkeys(map(format_label, as_list(arms, labels)))) or list(labels)
    for name in [*names[:3], *map(format_label, as_list(baseline))]:
        if name not in labels or name not in names:
            raise InputError(
                f"{name!r:.60} is not among the arms in column {header!r}, which are {format_list(labels)}"
            )
    if len(names) != 2:
        cause = f"an A/B test has two arms, but column {header!r} gives {format_list(names)}"
        remedy = f"correct their spelling, or select two with {format_argument('arms', ...)}"
        raise InputError(cause, parameter="arms", remedy=remedy)
    for name in names:
        if others := [other for other in labels if other != name and other.casefold() == name.casefold()]:
            raise InputError(
                f"column {header!r} spells one arm two ways, {name!r} and {others[0]!r}", remedy="correct one"
            )
    if nan_policy == "raise" and (codes < 0).any():
        remedy = f"pass {format_argument('nan_policy', 'omit')} to drop such rows"
        raise InputError("is missing", location=table.locate_first(codes < 0, header), remedy=remedy)
    names.append(names.pop(get_baseline_index(names, baseline)))
    parts = {name: np.flatnonzero(codes == labels.index(name)) for name in names}
    if "cluster" in roles:
        first, second = (table[roles["cluster"]].factorized.codes[rows] for rows in parts.values())
        if (is_shared := np.isin(first, second) & (first >= 0)).any():
            raise InputError(
                "names a cluster that is in both arms, so they are not independent",
                location=table.locate(parts[names[0]][np.argmax(is_shared)], roles["cluster"]),
                remedy="for paired data, use compare",
            )
    return parts


def check_independent_rows(
    table: Table, used_headers: Collection[str], parameter: str, within: Sequence[str] = ()
) -> None:
    """Raise InputError if a column of unit identifiers repeats a value, so that the rows are not independent.

    `used_headers` are the columns that already have a role. `within` has the header of the arms: an identifier then has
    to repeat inside one arm. The remedy offers the column, or `POSITION`, as the value of the argument `parameter`.
    """
    unused_headers = [header for header in table.columns if header not in used_headers and header not in within]
    repeated = [header for header in unused_headers if _is_unit_name(header) and _has_repeats(table, header, within)]
    if not repeated:
        return
    # Prefer a known unit to any other key, and then the coarsest: user_id rather than country_id or session_id.
    header = min(repeated, key=lambda h: (not is_identifier_name(normalize_column_name(h)), table[h].unique_count))
    column = table[header]
    cause = (
        f"column {header!r:.60} has {column.unique_count:,} distinct values in "
        f"{np.count_nonzero(column.factorized.codes >= 0):,} rows, and rows with one identifier are not independent"
    )
    advice = f"to group them, or {format_argument(parameter, POSITION)} if every row is independent"
    raise request_argument(cause, parameter, advice, header)


def _is_unit_name(header: str) -> bool:
    """Return whether a header suggests identifiers of units, rather than times, row numbers, repeats or counts."""
    tokens, stem = tokenize_name(header), normalize_column_name(header)
    if is_index_name(header) or any(map(is_time_name, [header, *tokens[-2:]])):
        return False
    if is_key_name(header):
        return True
    is_count = tokens == (stem + "s",)  # as in "sessions"
    is_repeat = any(test(header) for test in (is_repeat_name, is_fold_name, is_step_name))
    return is_identifier_name(stem) and not is_count and not is_repeat


def _has_repeats(table: Table, header: str, within: Sequence[str]) -> bool:
    """Return whether the column has several identifiers in some arm, and repeats one inside an arm."""
    column = table[header]
    if column.is_distinct or (column.unique_count <= _MAX_CATEGORY_COUNT and not is_key_name(header)):
        return False
    codes = column.factorized.codes
    arm_codes = combine_codes([table[key].factorized.codes for key in within] or [np.zeros_like(codes)])
    is_present = (codes >= 0) & (arm_codes >= 0)
    codes, arm_codes = codes[is_present], arm_codes[is_present]
    pair_count = int(combine_codes([arm_codes, codes]).max(initial=-1)) + 1
    # One value for each arm labels the arm or the experiment, as variant_id does.
    return bool(np.count_nonzero(np.bincount(arm_codes)) < pair_count < len(codes))
