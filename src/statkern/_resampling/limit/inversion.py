"""Invert the characteristic function, with an error bound that assumes no smoothness.

On a window of one period, the indicator of S <= x is a difference of two sawtooth waves. Vaaler's polynomial of degree
J is within K/(2J + 2) of a sawtooth everywhere, K being Fejér's kernel (Some extremal functions in Fourier analysis,
1985). Both are trigonometric polynomials, so their expectations, the answer and its bound, come from the same J values
of the characteristic function.
"""

import math

import numpy as np

from statkern._resampling.limit.draws import OUTSIDE_WINDOW, Draws
from statkern._resampling.limit.laws import Series
from statkern._resampling.limit.spectrum import Spectrum, spectrum

_FIRST_DEGREE = 2**19 - 1
_MOST_DEGREE = 2**34
_MOST_SAMPLED_DEGREE = 2**21
_FLOOR = 1e-8


def inverted(draws: Draws, aim: float, *, quick: bool = False) -> Series | None:
    """The series of the first degree that is accurate to `aim`, or else the best one within reach, if any."""
    low, high = draws.window
    margin = (high - low) / 64  # keeps atoms at the ends of the support off the sawtooth's jump
    low, high = low - margin, high + margin
    best, degree, ceiling = None, _FIRST_DEGREE, _MOST_DEGREE
    while True:
        terms = spectrum(draws, low, high - low, degree, floor=_FLOOR, quick=quick)
        if terms is None:
            if best is None or quick or degree <= 4 * _FIRST_DEGREE + 3 or best.accuracy > 100 * aim:
                return best
            degree = ceiling = 4 * _FIRST_DEGREE + 3
            continue
        series = _series(low, high, terms, degree, aim)
        if best is not None and series.accuracy > best.accuracy / 2:  # atoms, which no degree resolves
            return min(best, series, key=lambda one: one.accuracy)
        if series.accuracy <= aim or degree >= ceiling:
            return series
        best, degree = series, min(ceiling, math.ceil(degree * max(3, 1.5 * series.accuracy / aim)))


def _series(low: float, high: float, terms: Spectrum, degree: int, aim: float) -> Series:
    j, share = terms.frequencies, terms.frequencies / (degree + 1)
    fejer = (1 - share) * terms.values
    at_edge = 1 + 2 * fejer.real.sum()
    peak = 1 + 2 * np.abs(fejer).sum()
    if peak > degree * aim and len(j) > 1000 and j[-1] <= _MOST_SAMPLED_DEGREE:
        # The terms of a noisy spectrum do not peak together. A polynomial of degree d sampled at m points exceeds
        # its largest sample by a factor of at most 1/cos(π·d/m).
        samples = 4 << int(j[-1] - 1).bit_length()
        dense = np.zeros(j[-1] + 1, np.complex128)
        dense[0], dense[j] = 1, fejer
        peak = min(peak, np.fft.irfft(dense, samples, norm="forward").max() / math.cos(np.pi * j[-1] / samples))

    coefficients = terms.values * (np.pi * share * (1 - share) / np.tan(np.pi * share) + share) / (np.pi * j)
    sizes = np.abs(coefficients)
    ordered = np.sort(sizes)
    kept = sizes >= ordered[np.cumsum(ordered).searchsorted(aim / 1000)] if sizes.sum() > aim else sizes > 0
    error = terms.error + 2 * sizes[~kept].sum() + OUTSIDE_WINDOW
    accuracy = float((peak + at_edge) / (2 * degree + 2) + error)
    return Series(low, high, Spectrum(j[kept], coefficients[kept], error), accuracy)
