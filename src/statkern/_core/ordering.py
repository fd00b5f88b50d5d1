"""Sort, search and rearrange long arrays in steps, since Ctrl-C cannot enter one NumPy call."""

import numpy as np

from statkern._core._search import count_at_or_below
from statkern._core.inputs import Array, Floats, Integers
from statkern._core.tasks import checkpoint

_LONGEST_SORT = 2**24
_FEWEST_KEYED = 2**11
_BLOCK = 2**16


def sort_rows(table: Array) -> None:
    """Sort each row of a 2-D array in place."""
    if table.size <= _LONGEST_SORT:
        table.sort()
        return
    if len(table) == 1:
        table.partition(table.size // 2)
    for half in np.split(table, [len(table) // 2]) if len(table) > 1 else np.split(table, [table.size // 2], axis=1):
        checkpoint()
        sort_rows(half)


def sort_order(values: Array) -> Integers:
    """``numpy.argsort(values, kind="stable")`` of one column of numbers.

    A plain sort of keys, each the high bits of a value above its position, leaves little for the stable sort to do.
    """
    n = len(values)
    if n < _FEWEST_KEYED:
        return np.argsort(values, kind="stable")
    centre = np.sort(values[:: n // 64])[32]  # a common offset would use up the high bits
    positions, keys = (1 << n.bit_length()) - 1, np.empty(n, np.int64)
    for start in range(0, n, _BLOCK):
        with np.errstate(over="ignore", invalid="ignore"):
            bits = (np.subtract(values[start : start + _BLOCK], centre, dtype=np.float64) + 0.0).view(np.int64)
        bits ^= (bits >> 63) & (2**63 - 1)  # negative floats run backwards
        keys[start : start + _BLOCK] = bits & ~positions | np.arange(start, start + len(bits))
    sort_rows(keys[None])
    keys &= positions
    nearly = rearranged(values, keys)
    return keys if (nearly[:-1] <= nearly[1:]).all() else keys[np.argsort(nearly, kind="stable")]


def last_at_or_below(rising: Floats, keys: Floats | float) -> Integers:
    """The last place whose value is at most each key, in the keys' shape. It is -1 if there is none, and for NaN."""
    flat, places = np.asarray(keys, np.float64).ravel(), np.empty(np.size(keys), np.int64)
    for start in range(0, len(flat), _BLOCK):
        count_at_or_below(rising, flat[start : start + _BLOCK], places[start : start + _BLOCK])
    places -= 1
    return places.reshape(np.shape(keys))


def rearranged(values: Array, order: Integers) -> Array:
    """``values[..., order]``, in C order."""
    out = np.empty((*values.shape[:-1], len(order)), values.dtype)
    for start in range(0, len(order), _BLOCK):
        out[..., start : start + _BLOCK] = values[..., order[start : start + _BLOCK]]
    return out
