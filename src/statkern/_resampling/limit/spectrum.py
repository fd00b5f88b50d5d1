"""The characteristic function of the sum, at every frequency up to a top one, skipping where it is provably tiny."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from statkern._core.inputs import Floats, Integers
from statkern._core.tasks import checkpoint
from statkern._resampling._limit import bin_moments, screen
from statkern._resampling.limit.draws import Draws, Points, starts_of

Complexes = NDArray[np.complex128]

_SAMPLED_ROWS = 2**14
_MOST_FREQUENCIES = 2**22
_QUICK_FREQUENCIES = 2**15
_SCREEN_WORK = 3 * 10**8  # terms; about 0.2 s, which cannot be interrupted
_MOST_WORK = 2e10  # complex multiply-adds; a few seconds
_TRANSCENDENTAL_COST = 120  # of one complex exponential or logarithm, in multiply-adds
_BATCH = 2**20

# Over a bin in which the phase moves by ±0.1, interpolation at eight Chebyshev nodes is within 3e-15 of exp(i·phase).
_HALF_BIN_PHASE = 0.1
_NODES = np.cos(np.pi * (np.arange(8) + 0.5) / 8)
_MOMENTS_TO_WEIGHTS = np.linalg.inv(np.vander(_NODES, increasing=True))
_LEAST_BINNED_ROWS = 256
_ERROR_PER_DRAW = 1e-14  # that interpolation, and rounding


@dataclass(frozen=True)
class Spectrum:
    """E[exp(-2πi·j·(S - origin)/period)] at the listed j. `error` bounds the effect of the rest on a probability."""

    frequencies: Integers
    values: Complexes
    error: float


def spectrum(draws: Draws, origin: float, period: float, top: int, *, floor: float, quick: bool) -> Spectrum | None:
    """The values above `floor` for j in 1..top, or None if that is too much work.

    With `quick`, give up unless only low frequencies matter; the data is then never sorted.
    """
    rows, work = _SAMPLED_ROWS, math.inf
    while work > min(200 * len(draws.values), _MOST_WORK):  # a screen on more rows may then pay for itself
        live = _live_frequencies(draws, period, top, floor, rows, _QUICK_FREQUENCIES if quick else top)
        if live is not None:
            points = _fewest_points(draws, period / live[-1], quick)
            work, starts, width = _plan(live, points)
        if quick or rows >= len(draws.values):
            break
        rows *= 16
    if work > _MOST_WORK:
        return None
    log_size, angle = _log_transform(points, draws, period, starts, width)
    frequencies = (starts[:, None] + np.arange(width)).ravel()
    kept = np.flatnonzero((log_size > math.log(floor)) & (frequencies <= top))
    frequencies, size = frequencies[kept], np.exp(log_size[kept])
    shift = (origin + draws.counts @ draws.means) / period
    values = size * np.exp(1j * (angle[kept] + 2 * np.pi * (frequencies * shift % 1)))

    # An error e at frequency j moves a probability by at most e/j, on a lattice too.
    phase_error = 2.0**-48 * (1 + math.sqrt(draws.total * draws.variance) / period)
    rounding = size @ (_ERROR_PER_DRAW * draws.total / frequencies + phase_error)
    return Spectrum(frequencies, values, floor * (3 + math.log(top)) + float(rounding))


def _live_frequencies(draws: Draws, period: float, top: int, floor: float, rows: int, highest: int) -> Integers | None:
    """The frequencies at which the modulus may exceed `floor`, and always the first.

    Two rows a gap d apart add up to 2·|cos(π·u)| <= 2 - 8u², where u is the distance from j·d/period to a whole
    number. So any disjoint pairs give |φ(j)| <= exp(-8·Σu²) when each part has as many draws as rows.
    """
    gaps = draws.paired_gaps(rows) / period
    squared_radius = -math.log(floor) / 8 / float((draws.counts / draws.sizes).min())
    if len(gaps) <= 8 * squared_radius:  # Σu² averages a twelfth of the pairs, so next to nothing would be ruled out
        return np.arange(1, top + 1) if top <= min(highest, _MOST_FREQUENCIES) else None
    wide = gaps > np.partition(gaps, len(gaps) * 9 // 10)[len(gaps) * 9 // 10]
    # Narrow gaps go first, as they allow longer strides. The widest say most about low frequencies.
    gaps = np.append(gaps[~wide][:_SAMPLED_ROWS], np.sort(gaps[wide])[-_SAMPLED_ROWS // 4 :])
    gaps = np.append(gaps, np.zeros(-len(gaps) % 8))
    live = np.empty(min(highest, _MOST_FREQUENCIES), np.int64)
    count = screen(gaps, np.sqrt(np.cumsum(gaps**2)), math.sqrt(squared_radius), top, highest, _SCREEN_WORK, live)
    return None if count < 0 else live[:count] if count else np.ones(1, np.int64)


def _fewest_points(draws: Draws, wavelength: float, quick: bool) -> Points:
    """Weighted points with the data's characteristic function at all wavelengths from this one up."""
    if len(draws.values) < _LEAST_BINNED_ROWS * len(draws.sizes):
        return Points(draws.values, np.ones(len(draws.values)), draws.sizes) if quick else draws.tally
    if not quick and len(draws.tally.values) < _LEAST_BINNED_ROWS * len(draws.sizes):
        return draws.tally
    width = wavelength * _HALF_BIN_PHASE / np.pi
    parts = zip(np.split(draws.values, draws.starts[1:]), (draws.highs - draws.lows).tolist(), strict=True)
    values, weights = zip(*(_binned(part, span, width) for part, span in parts), strict=True)
    binned = Points(np.concatenate(values), np.concatenate(weights), np.array([len(part) for part in values]))
    return binned if quick or len(binned.values) < len(draws.tally.values) else draws.tally


def _binned(part: Floats, span: float, width: float) -> tuple[Floats, Floats]:
    """Replace each bin's values by weights on its nodes. Values far from the bulk stay as they are."""
    width = min(width, 2 * span)
    few = np.sort(part[:: len(part) // 8 + 1])
    origin = few[len(few) // 2]
    reach = min(math.ceil(span / width), len(part) // 64 + 1)
    table, outside = np.zeros((2 * reach + 1, len(_NODES))), np.empty(len(part))
    outside = outside[: bin_moments(part, origin, width, table, outside)]
    used = np.flatnonzero(table[:, 0])
    nodes = origin + width * ((used - reach)[:, None] + _NODES / 2)
    return np.append(nodes, outside), np.append(table[used] @ _MOMENTS_TO_WEIGHTS, np.ones(len(outside)))


def _plan(live: Integers, points: Points) -> tuple[float, Integers, int]:
    """Cover the live frequencies with runs of one width, at the least work. Returns the work, starts and width."""
    plans = []
    runs = live - 1
    for width in (4, 16, 64, 256, 1024):
        runs = runs >> 2
        runs = runs[np.append(True, runs[1:] != runs[:-1])]
        covered = len(runs) * width
        transcendentals = len(points.values) * (len(runs) + width) + len(points.sizes) * covered
        work = len(points.values) * covered + _TRANSCENDENTAL_COST * transcendentals
        plans.append((work if covered <= 2 * _MOST_FREQUENCIES else math.inf, runs * width + 1, width))
    return min(plans, key=lambda plan: plan[0])


def _log_transform(points: Points, draws: Draws, period: float, starts: Integers, width: int) -> tuple[Floats, Floats]:
    """The log modulus and the angle of Π φ_p^(draws from p) at each start + 0..width-1."""
    log_size, angle = np.zeros((2, len(starts), width))
    firsts = starts_of(points.sizes)
    for size in np.unique(points.sizes).tolist():
        alike = np.flatnonzero(points.sizes == size)
        runs = max(1, min(len(starts), _BATCH // 16 // width))
        batch = max(1, _BATCH // (size * (runs + width) + runs * width))
        for parts in np.split(alike, range(batch, len(alike), batch)):
            at = firsts[parts, None] + np.arange(size)
            turns, weights = points.values[at] / period, points.weights[at]
            weights /= weights.sum(axis=1, keepdims=True)
            for run in range(0, len(starts), runs):
                each = _transform(turns, weights, starts[run : run + runs], width)
                squared = np.maximum(each.real**2 + each.imag**2, 1e-300)
                log_size[run : run + runs] += np.einsum("p,pij", draws.counts[parts] / 2, np.log(squared))
                angle[run : run + runs] += np.einsum("p,pij", draws.counts[parts], np.angle(each))
    return log_size.ravel(), angle.ravel()


def _transform(turns: Floats, weights: Floats, starts: Integers, width: int) -> Complexes:
    """Σ weight·exp(-2πi·(start + k)·turn) for each part, start and k: the exponential factors, so a matrix product."""
    total = np.zeros((len(turns), len(starts), width), np.complex128)
    step = max(1, _BATCH // (len(starts) + width))
    for first in range(0, turns.shape[1], step):
        checkpoint()
        some = turns[:, first : first + step]
        coarse = weights[:, None, first : first + step] * unit_circle(-starts[:, None] * some[:, None, :])
        total += coarse @ unit_circle(-np.arange(width) * some[:, :, None])
    return total


def unit_circle(turns: Floats) -> Complexes:
    """exp(2πi·turns)."""
    points: Complexes = np.exp(2j * np.pi * (turns - np.rint(turns)))
    return points
