"""Recalibrate with the rising function that fits best."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.inputs import Floats
from statkern._core.options import NanPolicy
from statkern._core.ordering import last_at_or_below
from statkern._core.results import Result
from statkern.calibration.scores import read_new_scores, read_scores
from statkern.metrics.classes import Label
from statkern.metrics.ranking import rank_rows


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class IsotonicCalibrator(Result):
    """Call it with scores to get probabilities. It is linear between its knots and level beyond them.

    Attributes
    ----------
    scores, probabilities
        The knots.
    """

    scores: Floats
    probabilities: Floats

    def __call__(self, p: ArrayLike) -> Floats:
        # numpy.interp would divide by the gap between two knots first, which overflows where they are subnormal.
        values = np.clip(read_new_scores(p, "p"), self.scores[0], self.scores[-1])
        knot = last_at_or_below(self.scores, values)
        widths, rises = np.append(np.diff(self.scores), 1), np.append(np.diff(self.probabilities), 0)
        return np.asarray(self.probabilities[knot] + (values - self.scores[knot]) / widths[knot] * rises[knot])


def fit_isotonic(
    y_true: ArrayLike,
    p: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> IsotonicCalibrator:
    """Fit the non-decreasing map from score to probability with the least squared error. Use held-out rows.

    Parameters
    ----------
    y_true, pos_label, sample_weight, nan_policy
        As for `statkern.metrics.roc_auc`.
    p
        Probabilities of the positive class, or any scores that rise with them.

    Examples
    --------
    >>> calibrate = stk.calibration.fit_isotonic([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4])
    >>> calibrate([0.1, 0.25, 0.9])
    array([0. , 0.5, 1. ])
    """
    from scipy.optimize import isotonic_regression

    positive, scores, weights = read_scores(
        "fit_isotonic", y_true, p, "p", pos_label=pos_label, sample_weight=sample_weight, nan_policy=nan_policy
    )
    ranking = rank_rows(positive, -scores)
    rows, starts = ranking.rows, np.append(0, ranking.ends[:-1] + 1)
    ranked = np.ones(len(rows)) if weights is None else weights[rows]
    totals, hits = ranked, ranked * ranking.positive
    if len(starts) < len(rows):  # tied scores must get one probability
        totals, hits = np.add.reduceat(totals, starts), np.add.reduceat(hits, starts)
    fit = isotonic_regression(hits / totals, weights=totals)
    knots = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return IsotonicCalibrator(scores=scores[rows[starts[knots]]], probabilities=fit.x[knots])
