"""Sums of values on a grid, such as 0/1 scores and rounded decimals: one inverse FFT gives every atom."""

import math

import numpy as np

from statkern._core.inputs import Floats
from statkern._resampling.limit.draws import OUTSIDE_WINDOW, Draws
from statkern._resampling.limit.laws import Atoms
from statkern._resampling.limit.spectrum import spectrum

MOST_CELLS = 2**22
_FLOOR = 1e-14


def on_lattice(draws: Draws, rounding: float, most_steps: int = MOST_CELLS) -> Atoms | None:
    """The atoms, if the values are within `rounding` of a grid that spans each part in at most `most_steps`."""
    tally = draws.tally
    offsets = tally.values - np.repeat(draws.lows, tally.sizes)
    span = float(offsets.max())
    low, high = draws.window
    free = len(offsets) - len(draws.sizes) - 1
    # Any number is close to some fraction with a large denominator, so only smaller ones are evidence of a grid.
    most = min(most_steps, MOST_CELLS * span / (high - low), (span / rounding) ** (free / (free + 1)) / 10 + 2)
    steps = _common_denominator(offsets / span, 2 * rounding / span, most)
    if steps is None:
        return None
    step = span / steps
    blur = draws.summed_error(float(np.abs(offsets - step * np.rint(offsets / step)).max()))
    if blur > step / 8:
        return None
    off_grid = np.pi * blur / step  # what leaving the values as they are could do to a probability
    if off_grid > 1e-14 * draws.total:
        snapped = step * np.rint((draws.values - np.repeat(draws.lows, draws.sizes)) / step)
        means = np.add.reduceat(snapped, draws.starts) / draws.sizes
        draws = Draws(snapped - np.repeat(means, draws.sizes), draws.sizes, draws.counts)
        (low, high), off_grid = draws.window, 0.0
    origin = draws.support[0] + step * math.floor((low - draws.support[0]) / step)
    cells = 1 << math.ceil((high - origin) / step + 1).bit_length()
    terms = spectrum(draws, origin, cells * step, cells // 2, floor=_FLOOR, quick=False)
    if terms is None:
        return None
    dense = np.zeros(cells // 2 + 1, np.complex128)
    dense[0], dense[terms.frequencies] = 1, terms.values
    probabilities = np.fft.irfft(dense, cells)
    real = probabilities > 2.0**-48 * probabilities.max()
    accuracy = terms.error + off_grid + 2 * OUTSIDE_WINDOW + float(np.abs(probabilities[~real]).sum())
    tolerance = min(step / 4, blur + draws.summed_error(rounding))
    return Atoms(origin + step * np.flatnonzero(real), probabilities[real], accuracy, tolerance)


def _common_denominator(ratios: Floats, error: float, most: float) -> int | None:
    """A small q, at most `most`, that makes each ratio a multiple of 1/q to within `error`."""
    q = 1
    while (misfits := np.abs(ratios * q - np.rint(ratios * q)) > error * q).any():
        ratio = float(ratios[misfits.argmax()]) * q
        rest, previous, factor = ratio % 1, 0, 1
        while rest and abs(ratio * factor - round(ratio * factor)) > error * q * factor and q * factor <= most:
            whole, rest = divmod(1 / rest, 1)  # the denominators of the continued fraction
            previous, factor = factor, int(whole) * factor + previous
        q *= factor
        if q > most or factor == 1:
            return None
    return q
