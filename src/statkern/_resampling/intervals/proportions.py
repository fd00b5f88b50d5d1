"""Intervals for 0/1 scores, where the resamples of a sample with few failures say too little."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statkern._core.inputs import Floats, Mask
from statkern._resampling._moments import quotient
from statkern._resampling.intervals.auto import Guard, is_large
from statkern._resampling.intervals.base import Interval, Summary
from statkern._resampling.intervals.student import LOG_OF_ONE_PLUS, Student, t_interval
from statkern._significance.proportion import clopper_pearson


class Tally(NamedTuple):
    """Successes out of trials, for each output."""

    successes: Floats
    trials: Floats

    @property
    def rate(self) -> Floats:
        return self.successes / self.trials

    def scaled(self, factor: Floats) -> Tally:
        return Tally(self.successes * factor, self.trials * factor)

    def padded(self, successes: float, trials: float) -> Tally:
        return Tally(self.successes + successes, self.trials + trials)

    @property
    def variance(self) -> Floats:
        return self.rate * (1 - self.rate) / self.trials


@dataclass(frozen=True)
class ClopperPearson:
    """The exact binomial interval."""

    tally: Tally
    name = "clopper-pearson"

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        return clopper_pearson(*self.tally, below, above)

    def tails(self) -> tuple[Floats, Floats]:
        return np.where(self.tally.successes > 0, 0.0, 1.0), np.ones(len(self.tally.successes))


@dataclass(frozen=True)
class Proportions:
    """The guard for one proportion, or for the gap or lift between two."""

    where: Mask  # the outputs that are proportions
    tallies: Sequence[Tally]  # of a, and of b if there is one
    discordant: Floats | None  # for paired scores, the pairs in which a and b differ
    relative: bool
    independent: bool  # whether each trial is drawn on its own from one pool
    units: int

    def __call__(self, summary: Summary) -> list[Guard]:
        where = self.where & ~is_large(summary)
        if not where.any():
            return []
        factor = np.ones(len(where)) if self.independent else self._worth_of_a_trial(summary)
        tallies = [tally.scaled(factor) for tally in self.tallies]
        discordant = None if self.discordant is None else self.discordant * factor
        with np.errstate(divide="ignore", invalid="ignore"):  # only in outputs that are no proportions
            interval = (
                ClopperPearson(tallies[0]) if len(tallies) == 1 else self._between(*tallies, discordant=discordant)
            )
        guards = [Guard(interval, where, alone=self.independent and not self.relative)]
        if self.independent and len(tallies) == 1:  # these may be gaps of -1, 0 or 1 among which no -1 came up
            guards.append(Guard(t_interval(summary), where, alone=True))
        return guards

    def _worth_of_a_trial(self, summary: Summary) -> Floats:
        """The inverse of the design effect (Korn and Graubard 1998). With no variance to go by, a unit is one trial."""
        a, b = self.tallies[0], self.tallies[-1]
        if self.discordant is not None:
            binomial = (self.discordant / a.trials - (a.rate - b.rate) ** 2) / a.trials
        else:
            binomial = np.sum([tally.variance for tally in self.tallies], axis=0)
        error = summary.standard_error * (b.rate if self.relative else 1)
        cautious = self.units / (
            a.trials if self.discordant is not None else sum(tally.trials for tally in self.tallies)
        )
        worth = np.where(binomial > 0, quotient(binomial, error**2, 1.0), cautious)
        inverse_design_effect: Floats = np.clip(worth, np.minimum(cautious, 1) * 1e-3, 1)
        return inverse_design_effect

    def _between(self, a: Tally, b: Tally, *, discordant: Floats | None) -> Interval:
        """Normal intervals on counts with a few added: Agresti and Caffo 2000, Bonett and Price 2012."""
        if self.relative:
            a, b = a.padded(0.5, 1), b.padded(0.5, 1)
            if discordant is None:
                variance = a.variance / a.rate**2 + b.variance / b.rate**2
            else:
                variance = (discordant + 2) / (a.successes * b.successes)
            return Student("log-ratio", np.log(a.rate / b.rate), np.sqrt(variance), scale=LOG_OF_ONE_PLUS)
        if discordant is None:
            a, b = a.padded(1, 2), b.padded(1, 2)
            return Student("agresti-caffo", a.rate - b.rate, np.sqrt(a.variance + b.variance))
        pairs = a.trials + 2
        gap = (a.successes - b.successes) / pairs
        return Student("bonett-price", gap, np.sqrt(((discordant + 2) / pairs - gap**2) / pairs))
