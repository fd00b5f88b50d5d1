"""The three forms that the limit takes: a list of atoms, a Fourier series, and shifted copies of such laws."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from statkern._core.inputs import Floats
from statkern._resampling.limit.spectrum import Spectrum, unit_circle


class Law(Protocol):
    """A distribution on [low, high] whose cdf is within `accuracy` of the truth, up to `tolerance` in its argument."""

    low: float
    high: float
    accuracy: float
    tolerance: float
    cost: int  # terms in one value of the cdf

    def cdf(self, x: Floats) -> Floats: ...

    def floor(self, x: Floats) -> Floats:
        """The largest possible value at or below each x, for x from `low` up."""

    def quantile(self, p: float) -> float: ...


class Atoms:
    """Finitely many values. Their probabilities may add up to less than 1."""

    cost = 1

    def __init__(self, values: Floats, probabilities: Floats, accuracy: float = 0.0, tolerance: float = 0.0) -> None:
        order = np.argsort(values, kind="stable")
        self.values, self.probabilities = values[order], probabilities[order]
        self.cumulative = np.append(0.0, np.cumsum(self.probabilities))
        self.low, self.high = float(self.values[0]), float(self.values[-1])
        self.accuracy, self.tolerance = accuracy + 2.0**-53 * len(values), tolerance

    def __len__(self) -> int:
        return len(self.values)

    def __add__(self, other: Atoms) -> Atoms:
        """The sum of two independent variables."""
        return Atoms(
            np.add.outer(self.values, other.values).ravel(),
            np.outer(self.probabilities, other.probabilities).ravel(),
            self.accuracy + other.accuracy,
            self.tolerance + other.tolerance,
        )

    def cdf(self, x: Floats) -> Floats:
        probabilities: Floats = self.cumulative[self.values.searchsorted(x, "right")]
        return probabilities

    def floor(self, x: Floats) -> Floats:
        return self.values[np.maximum(self.values.searchsorted(x, "right") - 1, 0)]

    def quantile(self, p: float) -> float:
        return float(self.values[min(int(self.cumulative[1:].searchsorted(p)), len(self) - 1)])


class Series:
    """The cdf u + Σ Im(c_j·(exp(2πi·j·u) - 1)), where u runs from 0 at `low` to 1 at `high`."""

    tolerance = 0.0

    def __init__(self, low: float, high: float, terms: Spectrum, accuracy: float) -> None:
        self.low, self.high, self.accuracy = low, high, accuracy
        self.frequencies, self.coefficients = terms.frequencies, terms.values
        self.constant = float(terms.values.imag.sum())
        self.cost = len(terms.values)

    def cdf(self, x: Floats) -> Floats:
        u = np.clip((x - self.low) / (self.high - self.low), 0, 1)
        waves = np.einsum("ij,j", unit_circle(np.outer(u, self.frequencies)), self.coefficients)
        return np.where(u % 1 == 0, u, u + waves.imag - self.constant)

    def floor(self, x: Floats) -> Floats:
        return np.minimum(x, self.high)

    def quantile(self, p: float) -> float:
        return _bisect(self, p, 1e-4 * self.accuracy)


class Mixture:
    """Σ over terms and their atoms of P(atom) × (the term's law, shifted by the atom)."""

    def __init__(self, terms: Sequence[tuple[Atoms, Law]], missing: float = 0.0) -> None:
        self.terms = terms
        self.low = min(shifts.low + law.low for shifts, law in terms)
        self.high = max(shifts.high + law.high for shifts, law in terms)
        self.accuracy = missing + sum(shifts.accuracy + shifts.cumulative[-1] * law.accuracy for shifts, law in terms)
        self.tolerance = max(shifts.tolerance + law.tolerance for shifts, law in terms)
        self.cost = 0
        for shifts, law in terms:
            overlapping = shifts.values.searchsorted(shifts.values + (law.high - law.low), "right")
            self.cost += law.cost * int((overlapping - np.arange(len(shifts))).max())

    def cdf(self, x: Floats) -> Floats:
        total = np.zeros(len(x))
        for i, point in enumerate(x):
            for shifts, law in self.terms:
                first, end = shifts.values.searchsorted([point - law.high, point - law.low], "right")
                total[i] += shifts.cumulative[first]
                if first < end:
                    total[i] += (shifts.probabilities[first:end] * law.cdf(point - shifts.values[first:end])).sum()
        return total

    def floor(self, x: Floats) -> Floats:
        best = np.full(len(x), self.low)
        for i, point in enumerate(x):
            for shifts, law in self.terms:
                first, end = shifts.values.searchsorted([point - law.high, point - law.low], "right")
                near = shifts.values[max(first - 1, 0) : end]
                best[i] = (near + law.floor(point - near)).max(initial=best[i])
        return best

    def quantile(self, p: float) -> float:
        return float(self.floor(np.array([_bisect(self, p, 0.0) + self.tolerance / 4]))[0])


def _bisect(law: Law, p: float, enough: float) -> float:
    """Where the cdf reaches p: to within `enough` in probability, or else to a part of the law's tolerance."""
    low, high = law.low, law.high
    while high - low > law.tolerance / 4 + 2.0**-51 * (law.high - law.low):
        middle = (low + high) / 2
        if middle in (low, high):
            break
        excess = law.cdf(np.array([middle]))[0] - p
        low, high = (low, middle) if excess >= 0 else (middle, high)
        if 0 <= excess < enough:
            break
    return high
