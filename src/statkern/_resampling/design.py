"""A resampling design: which rows are drawn together (clusters), and from which pools (strata)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Floats, Integers, first_place
from statkern._core.ordering import rearranged, sort_order
from statkern._resampling import _rows
from statkern._resampling.kernels import draws

type Counts = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Design:
    """A resample draws, from each stratum, as many units as it has. A unit is a row or a cluster of rows.

    Units are numbered stratum by stratum.
    """

    rows: int
    strata: Integers  # the units in each stratum
    unit_of_row: Integers | None = None  # None: each row is the unit of its own number
    cluster_sizes: Integers | None = None

    @cached_property
    def units(self) -> int:
        return int(self.strata.sum())

    @property
    def simple(self) -> bool:
        """Whether rows are drawn one by one from a single pool."""
        return self.unit_of_row is None

    @property
    def stratum_of_unit(self) -> Integers:
        return np.repeat(np.arange(len(self.strata)), self.strata)

    def reordered(self, order: Integers) -> Design:
        """The same design for the rows ``rows[order]``."""
        return self if self.unit_of_row is None else replace(self, unit_of_row=rearranged(self.unit_of_row, order))

    def totals(self, columns: Floats) -> Floats:
        """From columns × rows to columns × units."""
        if self.unit_of_row is None:
            return columns
        return np.array([np.bincount(self.unit_of_row, column, self.units) for column in columns], np.float64)

    def counts(self, key: int, first: int, resamples: int) -> Counts:
        """How often each row is drawn, as resamples × rows."""
        counts = np.empty((resamples, self.units), np.uint8)
        draws.draw_counts(self._plan, key, first, counts)
        return counts if self.unit_of_row is None else gather(counts, self.unit_of_row)

    def fill_interleaved_counts(self, key: int, first: int, out: Counts) -> None:
        """Write how often each unit is drawn in 32 resamples, as units × resamples."""
        draws.draw_interleaved_counts(self._plan, key, first, out)

    @cached_property
    def _plan(self) -> Integers:
        return draws.block_plan(self.strata, np.empty(0, np.int64), np.empty(0, np.int64))


def gather(counts: Counts, source: Integers) -> Counts:
    """``counts[:, source]``, with the GIL released."""
    gathered = np.empty((len(counts), len(source)), np.uint8)
    _rows.gather_counts(counts, source, gathered)
    return gathered


def make_design(rows: int, cluster: Integers | None = None, strata: Integers | None = None) -> Design:
    """Build the design from each row's cluster and stratum, as non-negative codes. Unused codes are ignored."""
    unit_of_row, sizes = (None, None) if cluster is None else _used_codes(cluster)
    units = rows if sizes is None else len(sizes)
    if sizes is not None and units < 2:
        raise InputError(
            f"{format_argument('cluster')} puts every row in one cluster",
            parameter="cluster",
            remedy="at least two clusters are needed to resample them",
        )
    if strata is None:
        return Design(rows, np.array([units]), unit_of_row, sizes)
    stratum, _ = _used_codes(strata)
    if unit_of_row is not None:
        stratum = _stratum_of_cluster(stratum, unit_of_row, units)
    pools = np.bincount(stratum)
    if len(pools) == units:
        raise InputError(
            f"{format_argument('strata')} gives every unit a stratum of its own, so all resamples are alike",
            parameter="strata",
            remedy="use fewer strata",
        )
    order = sort_order(stratum)
    number = np.empty(units, np.int64)
    number[order] = np.arange(units)
    return Design(
        rows, pools, number if unit_of_row is None else number[unit_of_row], None if sizes is None else sizes[order]
    )


def _used_codes(codes: Integers) -> tuple[Integers, Integers]:
    sizes = np.bincount(codes)
    return (codes, sizes) if sizes.all() else ((np.cumsum(sizes > 0) - 1)[codes], sizes[sizes > 0])


def _stratum_of_cluster(stratum_of_row: Integers, cluster: Integers, clusters: int) -> Integers:
    stratum = np.empty(clusters, np.int64)
    stratum[cluster] = stratum_of_row
    if (astray := stratum[cluster] != stratum_of_row).any():
        raise InputError(
            "names a cluster with rows in more than one stratum",
            location=first_place("cluster", astray),
            remedy="each cluster must lie within one stratum, so drop strata or give each cluster a single one",
        )
    return stratum
