"""Pair pandas arguments by label along the axes on which they broadcast: a Series goes with a frame's columns."""

import sys
from collections.abc import Mapping
from typing import Any

from statkern._core.inputs import as_array
from statkern._core.units import align

#: The pandas index of each of an array's last axes, or nothing.
type Labels = tuple[Any, ...]


def labels_of(values: object) -> Labels:
    pandas = sys.modules.get("pandas")
    return tuple(values.axes) if pandas is not None and isinstance(values, (pandas.Series, pandas.DataFrame)) else ()


def in_order(values: Any, name: str, labels: Labels, wanted_by: str, wanted: Labels) -> Any:
    """An array, or an array of distributions, with these labels, rearranged to have the wanted ones."""
    for from_end, (have, want) in enumerate(zip(labels[::-1], wanted[::-1], strict=False)):
        if len(have) == len(want) and not have.equals(want):
            series = sys.modules["pandas"].Series
            order = align({wanted_by: series(0, want), name: series(range(len(have)), have)})[name].to_numpy()
            values = values[(..., order, *[slice(None)] * from_end)]
    return values


def line_up(arguments: Mapping[str, Any], first: str = "", labels: Labels = ()) -> tuple[dict[str, Any], Labels]:
    """Put each axis in the order of the first labels that it has. Returns the arguments and those labels."""
    lined_up = dict(arguments)
    for name, values in arguments.items():
        if own := labels_of(values):
            lined_up[name] = in_order(as_array(values, name), name, own, first, labels)
            first = first if labels else name
            labels = own[: max(len(own) - len(labels), 0)] + labels
    return lined_up, labels


def by_column(parameter: Any, name: str, data: object) -> Any:
    """A parameter in the order of the columns of the data that is being fitted."""
    return line_up({name: parameter}, "data", labels_of(data)[1:])[0][name]
