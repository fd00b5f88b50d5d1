"""What is left of the digamma function and its slope without their leading terms, which cancel in a Beta's formulas."""

import numpy as np

from statkern.distributions.blocks import Numbers

_SERIES_FROM = 30.0  # the first term left out is then under 1e-15 of the value


def digamma_rest(z: Numbers) -> Numbers:
    """ψ(z) - log z."""
    import scipy.special

    u = 1 / np.maximum(z, _SERIES_FROM)
    w = u * u
    series = -u / 2 - w * (1 / 12 - w * (1 / 120 - w * (1 / 252 - w / 240)))
    return np.where(z < _SERIES_FROM, scipy.special.digamma(z) - np.log(z), series)


def trigamma_rest(z: Numbers) -> Numbers:
    """ψ'(z) - 1/z, to about ten digits."""
    import scipy.special

    u = 1 / np.maximum(z, _SERIES_FROM)
    w = u * u
    series = w * (1 / 2 + u * (1 / 6 - w * (1 / 30 - w / 42)))
    return np.where(z < _SERIES_FROM, scipy.special.zeta(2, z) - 1 / z, series)
