"""List the atoms of a sum that has few: tiny samples, few distinct values, and one or two lattices."""

import math
from dataclasses import dataclass

import numpy as np

from statkern._core.inputs import Floats, Integers, Mask
from statkern._resampling.limit.draws import Draws, starts_of
from statkern._resampling.limit.lattice import on_lattice
from statkern._resampling.limit.laws import Atoms, Law, Mixture

_MOST_ATOMS = 2**20
_MOST_SHIFTS = 2**19
_MOST_CANDIDATES = 2**23
_MOST_GROUPS = 24
_MERGED_ATOMS = 2**16
_COARSE_STEPS = 1000
_SPLIT_FROM = 7  # distinct values from which two halves have far fewer atoms than the whole
_LEAST_MODE = 2e-5  # where the likeliest resample is rarer than this, inversion does well and enumeration is slow
_LEAST_SPLIT_MODE = 3e-6
_NEGLIGIBLE = 1e-12
_NEGLIGIBLE_IN_HALF = 1e-11


@dataclass(frozen=True)
class Outcomes:
    """For each way that some values can be drawn: their sum, the draws left over, and its probability."""

    sums: Floats
    left: Integers
    probabilities: Floats

    def by_draws_left(self, negligible: float) -> list[tuple[int, Atoms]]:
        """The sums that go with each likely number of draws left."""
        fewest = self.left.min()
        counts = fewest + np.flatnonzero(np.bincount(self.left - fewest, self.probabilities) > negligible)
        return [(int(left), Atoms(self.sums[(at := self.left == left)], self.probabilities[at])) for left in counts]


def outcomes(
    values: Floats, repeats: Floats, rows: int, count: int, negligible: float = _NEGLIGIBLE
) -> Outcomes | None:
    """How `count` draws from `rows` rows fall on the given values, by a chain of binomials. None if too many ways."""
    from scipy.special import gammaln

    sums, left, log_p = np.zeros(1), np.array([count]), np.zeros(1)
    for value, repeat in zip(values.tolist(), repeats.tolist(), strict=True):
        share, rows = repeat / rows, rows - int(repeat)
        fewest, most = int(left.min()), int(left.max())
        reach = 7.5 * math.sqrt(most * share * (1 - share)) + 8
        taken = np.arange(max(0, math.floor(fewest * share - reach)), min(most, math.ceil(most * share + reach)) + 1)
        if max(len(left), most - fewest) * len(taken) > 2 * _MOST_CANDIDATES:
            return None
        totals = np.arange(fewest, most + 1)[:, None]
        rest = totals - taken  # gammaln is infinite where this is negative, which makes the probability zero
        binomial = gammaln(totals + 1) - gammaln(taken + 1) - gammaln(rest + 1)
        binomial += taken * math.log(share) + rest * math.log1p(-share)
        candidates = log_p[:, None] + binomial[left - fewest]
        state, choice = np.nonzero(candidates > math.log(negligible))
        if not 0 < len(state) <= _MOST_ATOMS:
            return None
        sums, left, log_p = sums[state] + value * taken[choice], left[state] - taken[choice], candidates[state, choice]
    return Outcomes(sums, left, np.exp(log_p))


def lost_mass(probabilities: Floats | list[float], count: int, values: int) -> float:
    """The error of listed outcomes: what was pruned, and the rounding of log-factorials up to `count`."""
    return abs(1 - float(np.sum(probabilities))) + 2.0**-50 * values * (1 + count * math.log(count + 1))


def enumerated(draws: Draws, rounding: float) -> Law | None:
    """The exact law, as one list of atoms or sums of two. None if they would be too long."""
    if (whole := on_lattice(draws, rounding, _COARSE_STEPS)) is not None:
        return whole
    law, mode = None, _mode(draws)
    if len(draws.sizes) == 1 and len(draws.tally.values) >= _SPLIT_FROM:
        law = _met_in_the_middle(draws, rounding) if mode > _LEAST_SPLIT_MODE else None
    elif mode > _LEAST_MODE and (pieces := _pieces(draws, rounding)) is not None:
        law = _two_sides(pieces)
    return on_grids(draws, rounding) if law is None else law


def on_grids(draws: Draws, rounding: float) -> Law | None:
    """The law of parts that lie on one grid, or on a few, as the two arms of a test with 0/1 outcomes do."""
    if (whole := on_lattice(draws, rounding)) is not None or len(draws.sizes) == 1:
        return whole
    pieces: list[Atoms] = []
    remaining = np.ones(len(draws.sizes), bool)
    while remaining.any() and len(pieces) < _MOST_GROUPS:
        group = _commensurate(draws, remaining, rounding)
        part = draws.select(group)
        if (atoms := on_lattice(part, rounding)) is not None:
            pieces.append(atoms)
        elif _mode(part) > 100 * _LEAST_MODE and (listed := _pieces(part, rounding)) is not None:
            pieces += listed
        else:
            return None
        if sum(math.log(len(piece)) for piece in pieces) > math.log(_MOST_ATOMS * _MOST_SHIFTS):
            return None
        remaining &= ~group
    return None if remaining.any() else _two_sides(pieces)


def _mode(draws: Draws) -> float:
    """The probability of drawing each value as often as it occurs, which is the likeliest resample."""
    from scipy.special import gammaln

    repeats, rows = draws.tally.weights, draws.sizes
    if len(repeats) > 100:
        return 0.0
    log_mode = (gammaln(rows + 1) - rows * np.log(rows)).sum() - (
        gammaln(repeats + 1) - repeats * np.log(repeats)
    ).sum()
    return math.exp(log_mode)


def _commensurate(draws: Draws, remaining: Mask, rounding: float) -> Mask:
    """The remaining part with the smallest gap between values, and those whose values lie on that gap's grid."""
    tally = draws.tally
    firsts = starts_of(tally.sizes)
    gaps = np.diff(tally.values, prepend=0.0)
    gaps[firsts] = 0
    smallest = np.minimum.reduceat(np.where(gaps > 2 * rounding, gaps, draws.highs.max() - draws.lows.min()), firsts)
    owner = np.flatnonzero(remaining)[smallest[remaining].argmin()]
    multiples = np.rint(gaps / smallest[owner])
    fits = np.abs(gaps - multiples * smallest[owner]) <= 2 * rounding * (1 + multiples)
    group: Mask = remaining & np.logical_and.reduceat(fits & (multiples <= _COARSE_STEPS), firsts)
    group[owner] = True
    return group


def _pieces(draws: Draws, rounding: float) -> list[Atoms] | None:
    """The atoms of each part."""
    pieces = []
    for part, count in enumerate(draws.counts.tolist()):
        values, repeats = _rarest_first(draws, part)
        atoms = _all_outcomes(values, repeats, count, _NEGLIGIBLE, 4 * draws.summed_error(rounding))
        if atoms is None:
            return None
        pieces.append(atoms)
    return pieces


def _met_in_the_middle(draws: Draws, rounding: float) -> Law | None:
    """One part's law as a mixture: given how many draws miss half of the values, the two halves are independent."""
    values, repeats = _rarest_first(draws, 0)
    half = (len(values) - 1) // 2
    found = outcomes(values[:half], repeats[:half], len(draws.values), draws.total, _NEGLIGIBLE_IN_HALF)
    if found is None:
        return None
    terms: list[tuple[Atoms, Law]] = []
    for left, shifts in found.by_draws_left(_NEGLIGIBLE_IN_HALF):
        negligible = min(_NEGLIGIBLE_IN_HALF / shifts.cumulative[-1], 1e-6)
        rest = _all_outcomes(values[half:], repeats[half:], left, negligible, 4 * draws.summed_error(rounding))
        if rest is None:
            return None
        terms.append((shifts, rest))
    return Mixture(terms, lost_mass([shifts.cumulative[-1] for shifts, _ in terms], draws.total, half))


def _rarest_first(draws: Draws, part: int) -> tuple[Floats, Floats]:
    tally = draws.tally
    first = tally.sizes[:part].sum()
    order = first + np.argsort(tally.weights[first : first + tally.sizes[part]])
    return tally.values[order] - draws.means[part], tally.weights[order]


def _all_outcomes(values: Floats, repeats: Floats, count: int, negligible: float, tolerance: float) -> Atoms | None:
    found = outcomes(values[:-1], repeats[:-1], int(repeats.sum()), count, negligible)
    if found is None:
        return None
    accuracy = lost_mass(found.probabilities, count, len(values))
    return Atoms(found.sums + found.left * values[-1], found.probabilities, accuracy, tolerance)


def _two_sides(pieces: list[Atoms]) -> Law | None:
    """Add the pieces up into two lists of about equal length. Their sum's cdf costs one pass over the shorter."""
    pieces = sorted(pieces, key=len, reverse=True)
    sides = pieces[:2]
    for piece in pieces[2:]:
        sides.sort(key=len)
        if len(sides[0]) * len(piece) > _MOST_ATOMS:
            return None
        sides[0] += piece
    if len(sides) == 1:
        return sides[0]
    shorter, longer = sorted(sides, key=len)
    if len(shorter) * len(longer) <= _MERGED_ATOMS:
        return shorter + longer
    return Mixture([(shorter, longer)]) if len(shorter) <= _MOST_SHIFTS else None
