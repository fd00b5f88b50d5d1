"""Statistics that are functions of column means: mean, ratio of sums, variance and standard deviation."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._resampling.design import Design
from statkern._resampling.spread import Influence, Units
from statkern._resampling.statistics.base import Sampler, Statistic
from statkern._resampling.sum_table import SumTable, pack, pack_coded

_CACHED_VALUES = 2**15
_CENTRING_SAMPLE = 255


class OfMeans(Statistic):
    """A statistic that needs only the means of some columns, which is the fastest kind to resample."""

    columns: Floats
    """Columns × rows, all finite."""

    codes: Integers | None = None
    """If given, row i is ``columns[:, codes[i]]``."""

    @abstractmethod
    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        """From columns × samples, and the rows in each sample, to outputs × samples."""

    def of_sums(self, sums: Floats, rows: Floats | int) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.of_means(sums / rows, rows)

    def bind(self, design: Design) -> Sampler:
        table = self._pack(design)
        totals = table.totals[:, None]

        def evaluate(sums: Floats, units: int) -> Floats:
            return self.of_sums(sums, units) if design.cluster_sizes is None else self.of_sums(sums[:-1], sums[-1])

        def jackknife(units: Floats) -> Floats:
            share = 1 / design.rows if design.cluster_sizes is None else units[-1] / design.rows
            return (value - evaluate(totals - units, design.units - 1)) * (1 - share)

        def pieces() -> Iterator[Units]:
            step = max(64, _CACHED_VALUES // len(totals))
            values = table.values
            stratum = np.repeat(np.arange(len(table.loose)), table.loose) if len(table.loose) > 1 else None
            for start in range(0, values.shape[1], step):
                yield piece(
                    values[:, start : start + step], None, None if stratum is None else stratum[start : start + step]
                )
            if len(table.copies):
                yield piece(table.shared.T, table.copies, None if stratum is None else table.copies_stratum)

        def piece(units: Floats, copies: Integers | None, stratum: Integers | None) -> Units:
            return Units(jackknife(units), copies, stratum, None if design.cluster_sizes is None else units[-1])

        value = evaluate(totals, design.units)
        return Sampler(
            value[:, 0],
            lambda key, first, resamples: evaluate(table.sums(key, first, resamples), design.units),
            lambda: Influence(pieces(), design),
            table.seconds,
            max(16, 2**17 // len(totals)),
            step=4,
        )

    def _pack(self, design: Design) -> SumTable:
        if self.codes is not None and design.simple:
            return pack_coded(self.columns, self.codes)
        if self.codes is None:
            totals = design.totals(self.columns)
        else:  # one column of rows at a time
            totals = np.vstack([design.totals(column[None, self.codes]) for column in self.columns])
        return pack(
            totals if design.cluster_sizes is None else np.vstack([totals, design.cluster_sizes]), design.strata
        )


def typical_values(columns: Floats) -> tuple[Floats, Floats]:
    """A middling value of each column, and a typical non-zero distance from it, from an evenly spread sample.

    Unlike the mean, a middling value leaves whole numbers whole, and is not dragged off by one huge outlier.
    """
    sample = np.sort(columns[:, :: max(1, columns.shape[1] // _CENTRING_SAMPLE)], axis=1)
    centre = sample[:, sample.shape[1] // 2]
    distances = np.abs(sample - centre[:, None])
    middle = np.count_nonzero(distances == 0, axis=1) + sample.shape[1] - 1
    distances.sort(axis=1)
    grain = distances[np.arange(len(sample)), middle // 2 + (middle // 2 < sample.shape[1] - 1)]
    return centre, np.where(grain > 0, grain, np.inf)


class Mean(OfMeans):
    """The mean of each column. With `owned`, the columns are a temporary that may be centred in place."""

    def __init__(self, columns: Floats, *, owned: bool = False, origin: Floats | float | None = None) -> None:
        centre, self.grain = typical_values(columns)
        self.origin = centre if origin is None else np.full(len(columns), origin)
        self.columns = np.subtract(columns, self.origin[:, None], out=columns if owned else None, order="C")

    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        return means


class Ratio(OfMeans):
    """Σ numerator / Σ denominator for each pair of columns. No denominator is negative, and no sum of them is zero."""

    def __init__(self, numerators: Floats, denominators: Floats, *, origin: Floats | float | None = None) -> None:
        self.origin = (
            numerators.sum(axis=1) / denominators.sum(axis=1) if origin is None else np.full(len(numerators), origin)
        )
        self.columns = np.vstack([numerators - self.origin[:, None] * denominators, denominators])
        self._outputs = len(numerators)

    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        return means[: self._outputs] / means[self._outputs :]


class Variance(OfMeans):
    """The variance of each column, with n - 1 in the denominator."""

    bounds = (0.0, np.inf)

    def __init__(self, columns: Floats) -> None:
        self.columns = np.empty((2 * len(columns), columns.shape[1]))
        deviations, squares = np.split(self.columns, 2)
        np.subtract(columns, typical_values(columns)[0][:, None], out=deviations)
        largest = np.maximum(deviations.max(axis=1), -deviations.min(axis=1))
        self._scale: Floats = np.ldexp(0.5, np.frexp(largest)[1])[:, None]  # squares then neither overflow nor vanish
        deviations /= self._scale
        np.square(deviations, out=squares)

    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        with np.errstate(over="ignore"):
            return self._scaled(means, rows) * self._scale**2

    def _scaled(self, means: Floats, rows: Floats | int) -> Floats:
        first, second = means[: len(self._scale)], means[len(self._scale) :]
        variance: Floats = np.maximum(second - first**2, 0) * rows / np.maximum(rows - 1, 1)
        return variance


class StandardDeviation(Variance):
    """The square root of `Variance`."""

    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        return np.sqrt(self._scaled(means, rows)) * self._scale
