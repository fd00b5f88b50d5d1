"""`log_prob`, `nll` and `fit` beside scipy.stats and plain NumPy."""

from functools import cache

import numpy as np
from harness import Scaled, race
from reference.distributions import FIT, LOG_PROB
from scipy import integrate, stats

from statkern import distributions

N = 10**7
SHARE = 10  # SciPy runs on one value in this many
PARAMETERS = {
    "Gaussian": (1.0, 2.0),
    "Laplace": (1.0, 2.0),
    "Beta": (2.5, 5.0),
    "Bernoulli": (0.3,),
    "Categorical": (np.arange(1, 11) / 55,),
}
SCIPY_LOG_PROB = {
    "Gaussian": stats.norm.logpdf,
    "Laplace": stats.laplace.logpdf,
    "Beta": stats.beta.logpdf,
    "Bernoulli": stats.bernoulli.logpmf,
    "Categorical": lambda x, probs: stats.rv_discrete(values=(range(len(probs)), probs)).logpmf(x),
}
SCIPY_FIT = {
    "Gaussian": stats.norm.fit,
    "Laplace": stats.laplace.fit,
    "Beta": lambda x: stats.beta.fit(x, floc=0, fscale=1),
}
SCIPY_FROZEN = {"Gaussian": stats.norm, "Laplace": stats.laplace, "Beta": stats.beta, "Bernoulli": stats.bernoulli}


def made(family):
    return getattr(distributions, family)(*PARAMETERS[family])


@cache
def sample(family):
    return made(family).sample(N, rng=0)


@race("{family}.log_prob, 10⁷ values", {"SciPy": 3, "NumPy": 1}, family=PARAMETERS)
def test_log_prob(family):
    x, parameters = sample(family), PARAMETERS[family]
    return {
        "statkern": lambda: made(family).log_prob(x),
        "SciPy": Scaled(lambda: SCIPY_LOG_PROB[family](x[: N // SHARE], *parameters), SHARE),
        "NumPy": lambda: LOG_PROB[family](x, *parameters),
    }


@race("{family}.nll, 10⁷ values", {"SciPy": 3, "NumPy": 1}, family=PARAMETERS)
def test_nll(family):
    x, parameters = sample(family), PARAMETERS[family]
    return {
        "statkern": lambda: made(family).nll(x),
        "SciPy": Scaled(lambda: -SCIPY_LOG_PROB[family](x[: N // SHARE], *parameters).sum(), SHARE),
        "NumPy": lambda: -LOG_PROB[family](x, *parameters).sum(),
    }


def fits(family):
    x = sample(family)
    calls = {"statkern": lambda: getattr(distributions, family).fit(x), "NumPy": lambda: FIT[family](x)}
    return calls | ({"SciPy": lambda: SCIPY_FIT[family](x)} if family in SCIPY_FIT else {})


@race("Gaussian.fit, 10⁷ values", {"SciPy": 3, "NumPy": 1}, quick=True)
def test_gaussian_fit():
    return fits("Gaussian")


@race("Beta.fit, 10⁷ values", {"SciPy": 3, "NumPy": 1})
def test_beta_fit():
    return fits("Beta")


@race("Laplace.fit, 10⁷ values", {"SciPy": 1, "NumPy": 1})
def test_laplace_fit():
    return fits("Laplace")


@race("{family}.fit, 10⁷ values", {"NumPy": 1}, family=["Bernoulli", "Categorical"])
def test_count_fit(family):
    return fits(family)


@race(
    "Make a {family} and call log_prob on one value",
    {"SciPy": 10, "SciPy, not frozen": None},
    family=PARAMETERS,
    quick=True,
)
def test_scalar_call(family):
    ours, parameters, x = getattr(distributions, family), PARAMETERS[family], made(family).sample(rng=0)
    calls = {"statkern": lambda: ours(*parameters).log_prob(x)}
    direct = lambda: SCIPY_LOG_PROB[family](x, *parameters)  # noqa: E731
    if family == "Categorical":
        return calls | {"SciPy": direct}
    method = "logpmf" if family == "Bernoulli" else "logpdf"
    return calls | {"SciPy": lambda: getattr(SCIPY_FROZEN[family](*parameters), method)(x), "SciPy, not frozen": direct}


@race("Beta.prob_greater, {counts:,} counts an arm", {"SciPy's quad": None}, counts=[100, 10**6])
def test_prob_greater(counts):
    a, b = (0.1 * counts, 0.9 * counts), (0.1 * counts + counts**0.5 / 2, 0.9 * counts)
    ends = stats.beta.ppf([1e-12, 1 - 1e-12], *a)
    return {
        "statkern": lambda: distributions.Beta(*a).prob_greater(distributions.Beta(*b)),
        "SciPy's quad": lambda: integrate.quad(lambda x: stats.beta.pdf(x, *a) * stats.beta.cdf(x, *b), *ends),
    }
