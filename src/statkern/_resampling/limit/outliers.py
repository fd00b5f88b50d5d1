"""Take a few huge values out of the data: given how often each is drawn, the rest is a well-behaved sum."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from statkern._core.inputs import Integers
from statkern._resampling.limit.draws import Draws, starts_of
from statkern._resampling.limit.enumeration import lost_mass, outcomes
from statkern._resampling.limit.laws import Atoms, Law, Mixture

_MOST_VALUES = 5
_MOST_PARTS = 2
_MOST_TERMS = 150
_MOST_COST = 3 * 10**6
_LEAST_RATIO = 4
_NEGLIGIBLE = 1e-7


def split_outliers(draws: Draws, aim: float, solve: Callable[[Draws, float], Law | None]) -> Law | None:
    """A mixture over how many draws miss the outliers, each term's law from `solve`. None if nothing stands out."""
    tally, far = draws.tally, _standing_out(draws)
    owners = starts_of(tally.sizes).searchsorted(far, "right") - 1
    affected = np.unique(owners)
    if not 0 < len(affected) <= _MOST_PARTS:
        return None
    in_bulk = np.ones(len(tally.values), bool)
    in_bulk[far] = False
    values = draws.ordered[np.repeat(in_bulk, tally.weights.astype(np.int64))]
    sizes = draws.sizes - np.bincount(owners, tally.weights[far], len(draws.sizes)).astype(np.int64)
    means = np.add.reduceat(values, starts_of(sizes)) / sizes
    values -= np.repeat(means, sizes)

    choices = []
    for part in affected:
        own, count = far[owners == part], int(draws.counts[part])
        found = outcomes(tally.values[own], tally.weights[own], int(draws.sizes[part]), count)
        if found is None:
            return None
        shifts = found.sums + found.left * means[part] - count * draws.means[part]
        choices.append(replace(found, sums=shifts).by_draws_left(_NEGLIGIBLE))
    combinations = [
        combination
        for combination in itertools.product(*choices)
        if math.prod(atoms.cumulative[-1] for _, atoms in combination) > _NEGLIGIBLE
    ]
    if len(combinations) > _MOST_TERMS:
        return None

    terms: list[tuple[Atoms, Law]] = []
    nothing = Atoms(np.zeros(1), np.ones(1), tolerance=2.0**-47 * float(draws.distances.max()))
    for combination in combinations:
        counts = draws.counts.copy()
        counts[affected] = [left for left, _ in combination]
        shifted = sum((atoms for _, atoms in combination), nothing)
        law = solve(Draws(values, sizes, counts), aim * max(1, 1 / (len(combinations) * shifted.cumulative[-1])))
        if law is None:
            return None
        terms.append((shifted, law))
    mixture = Mixture(terms, lost_mass([atoms.cumulative[-1] for atoms, _ in terms], draws.total, len(far)))
    return mixture if mixture.cost <= _MOST_COST else None


def _standing_out(draws: Draws) -> Integers:
    """The few values of the tally that lie beyond the widest gap, by ratio, in distance from the median."""
    count = min(_MOST_VALUES + 1, int(np.count_nonzero(draws.distances)))
    farthest = np.argpartition(-draws.distances, count - 1)[:count]
    farthest = farthest[np.argsort(-draws.distances[farthest])]
    ratios = draws.distances[farthest[:-1]] / draws.distances[farthest[1:]]
    return farthest[: ratios.argmax() + 1 if ratios.max(initial=0) >= _LEAST_RATIO else 0]
