"""Recognize scores that are right or wrong in any coding, such as 0 and 100, so that they are treated as 0 and 1."""

from typing import NamedTuple

import numpy as np

from statkern._core.inputs import Floats, Mask

_SCREENED_ROWS = 16  # the first rows rule out most data


class TwoValues(NamedTuple):
    """For each pair, whether its scores take at most two values, the lower one, and their distance; else 0 and 1."""

    mask: Mask
    offset: Floats
    scale: Floats

    def to_binary(self, scores: Floats) -> Floats:
        """Return units × pairs with the two values as 0 and 1, and the other pairs unchanged."""
        return (scores - self.offset) / self.scale if self.offset.any() or (self.scale != 1).any() else scores


def find_two_values(model: Floats, baseline: Floats) -> TwoValues:
    low = high = model[0]
    for rows in slice(_SCREENED_ROWS), slice(None):
        if (low == high).any():
            low = np.minimum(model[rows].min(axis=0), baseline[rows].min(axis=0))
            high = np.maximum(model[rows].max(axis=0), baseline[rows].max(axis=0))
        masks = [((scores == low) | (scores == high)).all(axis=0) for scores in (model[rows], baseline[rows])]
        if not (mask := masks[0] & masks[1]).any():
            return TwoValues(mask, np.zeros(len(mask)), np.ones(len(mask)))
    low, high = np.where(low == high, [np.minimum(low, 0), np.maximum(high, 0)], [low, high])  # one value, and 0
    return TwoValues(mask, np.where(mask, low, 0), np.where(mask & (low < high), high - low, 1))
