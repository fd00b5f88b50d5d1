"""Recognise differences that are whole multiples of one step, as rounded scores and counts are."""

from fractions import Fraction

import numpy as np

from statkern._core.inputs import Floats, Integers

MOST_LEVELS = 2**14  # four decimals
_FIRST_LOOK = 64


def grid_multiples(values: Floats, slack: Floats) -> Integers | None:
    """Each value in steps, if within its slack the largest is at most `MOST_LEVELS` of them and the rest are whole."""
    if len(values) > _FIRST_LOOK and grid_multiples(values[:_FIRST_LOOK], slack[:_FIRST_LOOK]) is None:
        return None
    top = np.abs(values).argmax()
    ratios = values / abs(values[top])
    errors = slack / abs(values[top]) + np.abs(ratios) * (slack[top] / abs(values[top]) + 2**-51)
    # Past this many levels, any number would be within the error of some fraction.
    most = int(min(MOST_LEVELS, 0.5 / np.sqrt(errors.max())))
    levels = 1
    while levels <= most:
        scaled = ratios * levels
        multiples: Floats = np.rint(scaled)
        off = np.abs(scaled - multiples) > errors * levels
        if not off[first := off.argmax()]:
            return multiples.astype(np.int64)
        fraction = Fraction(scaled[first]).limit_denominator(most // levels)
        if fraction.denominator == 1 or abs(scaled[first] - float(fraction)) > errors[first] * levels:
            break
        levels *= fraction.denominator
    return None
