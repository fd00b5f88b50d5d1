"""The exact interval for a binomial proportion."""

import numpy as np

from statkern._core.inputs import Array, Floats


def clopper_pearson(successes: Array, trials: Array, below: float, above: float) -> tuple[Floats, Floats]:
    """The ends that leave at most these positive areas outside."""
    from scipy.special import betainccinv, betaincinv

    failures = trials - successes
    low = np.where(successes > 0, betaincinv(successes, failures + 1, below), 0.0)
    return low, np.where(failures > 0, betainccinv(successes + 1, failures, above), 1.0)
