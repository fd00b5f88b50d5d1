"""Order units by their values, so that a seeded resampling does not depend on the order or the names of the rows."""

from collections.abc import Sequence

import numpy as np

from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, Integers
from statkern._core.ordering import sort_order


def compute_unit_order(arrays: Sequence[Array], cluster: Integers | None) -> Integers:
    """Return an order of the rows of `arrays` that depends only on their values, and keeps each cluster together."""
    columns = [column for array in arrays for column in _as_numbers(array).reshape(len(array), -1).T]
    key = columns[0]
    with np.errstate(all="ignore"):  # with irrational weights, different rows have different keys
        for index, column in enumerate(columns[1:], 1):
            key = key + np.sqrt(index + 1 / np.pi) * column
        order = np.argsort(key)
        # Negating the key, as swapping two models does, must give the same order.
        asymmetry = (ordered := key[order]) + ordered[::-1]
        if asymmetry[np.argmax(asymmetry != 0)] < 0:
            order, key = order[::-1], -key
        if cluster is None:
            return order
        codes = cluster[order]
        cluster_order = np.lexsort(
            [np.bincount(codes, np.sin(key[order])), np.bincount(codes), np.bincount(codes, key[order])]
        )
    return order[sort_order(np.argsort(cluster_order)[codes])]


def _as_numbers(array: Array) -> Array:
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    codes, labels = encode_ids(array.ravel(), "labels")
    return np.argsort(np.argsort(labels.astype(str)))[codes].astype(np.float64)
