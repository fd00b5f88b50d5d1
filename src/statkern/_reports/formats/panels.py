"""Split a table that is too wide into panels, each of which repeats the first column."""

from collections.abc import Sequence

GUTTER = 2


def span(widths: Sequence[int]) -> int:
    """The room that columns take, with a gutter before each."""
    return sum(widths) + GUTTER * len(widths)


def panels(widths: Sequence[int], room: int) -> list[list[int]]:
    """The columns after the first, in as few runs as fit in `room`, and as even as can be."""
    fewest = len(_fill(widths, room))
    return next(runs for tight in range(room + 1) if len(runs := _fill(widths, tight)) == fewest)


def _fill(widths: Sequence[int], room: int) -> list[list[int]]:
    runs: list[list[int]] = [[]]
    for column in range(1, len(widths)):
        if runs[-1] and span([widths[k] for k in (*runs[-1], column)]) > room:
            runs.append([])
        runs[-1].append(column)
    return runs
