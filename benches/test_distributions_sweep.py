"""Distributions beside their fastest peer on sizes, types and layouts that they were not tuned to."""

import numpy as np
import pandas as pd
from harness import race
from reference.distributions import FIT, LOG_PROB
from scipy import special, stats

from statkern import distributions
from statkern.distributions import Bernoulli, Categorical, Gaussian, Laplace

N = 1_000_003
FORMS = {
    "31 values": lambda x: x[:31],
    "10,007 values": lambda x: x[:10_007],
    "float32": lambda x: x.astype(np.float32),
    "strided": lambda x: x[::3],
    "sorted": np.sort,
    "Fortran columns": lambda x: np.asfortranarray(x[:-3].reshape(-1, 8)),
    "C columns": lambda x: x[:-3].reshape(-1, 8),
    "pandas": pd.Series,
}


def uniform():
    return np.random.default_rng(0).uniform(0.01, 0.99, N)


@race("Gaussian.{call}, {form}", {"NumPy": None}, call=["log_prob", "nll", "fit"], form=FORMS)
def test_gaussian(call, form):
    x, ours = FORMS[form](uniform()), Gaussian(1, 2)
    twins = {
        "log_prob": lambda: LOG_PROB["Gaussian"](x, 1.0, 2.0),
        "nll": lambda: -LOG_PROB["Gaussian"](x, 1.0, 2.0).sum(),
        "fit": lambda: FIT["Gaussian"](x),
    }
    return {"statkern": lambda: getattr(ours, call)(x), "NumPy": twins[call]}


@race("Laplace.fit, {form}", {"NumPy": None}, form=["31 values", "sorted", "C columns"])
def test_laplace_fit(form):
    x = FORMS[form](uniform())
    return {"statkern": lambda: Laplace.fit(x), "NumPy": lambda: FIT["Laplace"](x)}


@race("Laplace.fit, weighted", {"NumPy": None})
def test_weighted_median():
    x, w = uniform(), uniform()[::-1].copy()
    return {
        "statkern": lambda: Laplace.fit(x, sample_weight=w),
        "NumPy": lambda: np.average(np.abs(x - np.quantile(x, 0.5, weights=w, method="inverted_cdf")), weights=w),
    }


@race("Bernoulli.{call}, {dtype}", {"NumPy": None}, call=["log_prob", "fit"], dtype=["bool", "int8", "float32"])
def test_bernoulli(call, dtype):
    x, ours = (uniform() < 0.3).astype(dtype), Bernoulli(0.3)
    twins = {"log_prob": lambda: LOG_PROB["Bernoulli"](x, 0.3), "fit": lambda: FIT["Bernoulli"](x)}
    return {"statkern": lambda: getattr(ours, call)(x), "NumPy": twins[call]}


@race("Categorical.fit, {classes:,} classes", {"NumPy": None}, classes=[2, 50_000])
def test_categorical_fit(classes):
    x = (uniform() * classes).astype(np.int32)
    return {"statkern": lambda: Categorical.fit(x), "NumPy": lambda: FIT["Categorical"](x)}


@race("{family}.nll, a prediction for each value", {"NumPy": None}, family=["Gaussian", "Bernoulli", "Beta"])
def test_predictions(family):
    parameters = (uniform(),) if family == "Bernoulli" else (uniform(), 2.0)
    x = uniform()[::-1] < 0.5 if family == "Bernoulli" else uniform()[::-1].copy()
    return {
        "statkern": lambda: getattr(distributions, family)(*parameters).nll(x),
        "NumPy": lambda: -LOG_PROB[family](x, *parameters).sum(),
    }


@race("{family}.{call}, 100,000 values", {"SciPy": None}, family=["Gaussian", "Beta"], call=["cdf", "quantile"])
def test_cdf_and_quantile(family, call):
    x, theirs = uniform()[:100_000], (stats.norm if family == "Gaussian" else stats.beta)(2, 5)
    return {
        "statkern": lambda: getattr(getattr(distributions, family)(2, 5), call)(x),
        "SciPy": lambda: (theirs.cdf if call == "cdf" else theirs.ppf)(x),
    }


def _beside_scipy(family):
    """Ours, SciPy's frozen twin, and points at which to ask both."""
    if family in ("Categorical", "Discrete"):
        probs = uniform()[:1001] / uniform()[:1001].sum()
        values = np.arange(1001) * (1 if family == "Categorical" else 3)
        ours = Categorical(probs) if family == "Categorical" else distributions.Discrete(values, probs)
        return ours, stats.rv_discrete(values=(values, probs)), values[(uniform() * 1001).astype(int)]
    if family == "Bernoulli":
        return Bernoulli(0.3), stats.bernoulli(0.3), uniform() < 0.5
    theirs = {"Gaussian": stats.norm, "Laplace": stats.laplace, "Beta": stats.beta}[family]
    return getattr(distributions, family)(2, 5), theirs(2, 5), uniform()


@race(
    "{family}.{call}, {n:,} at once",
    {"SciPy": None},
    family=["Gaussian", "Laplace", "Beta", "Bernoulli", "Categorical", "Discrete"],
    call=["prob", "cdf", "quantile", "sample"],
    n=[11, 50_003],
)
def test_other_methods(family, call, n):
    ours, theirs, points = _beside_scipy(family)
    if call == "sample":
        rng = np.random.default_rng(0)
        return {"statkern": lambda: ours.sample(n, rng), "SciPy": lambda: theirs.rvs(size=n, random_state=rng)}
    x = (uniform() if call == "quantile" else points)[:n]
    name = {"prob": "pdf" if hasattr(theirs, "pdf") else "pmf", "cdf": "cdf", "quantile": "ppf"}[call]
    return {"statkern": lambda: getattr(ours, call)(x), "SciPy": lambda: getattr(theirs, name)(x)}


@race("{family}.entropy, 100,003 distributions", {"SciPy": None}, family=["Gaussian", "Laplace", "Beta"])
def test_entropy(family):
    a, b = 9 * uniform()[:200_006].reshape(2, -1)
    theirs = {"Gaussian": stats.norm, "Laplace": stats.laplace, "Beta": stats.beta}[family]
    return {"statkern": lambda: getattr(distributions, family)(a, b).entropy(), "SciPy": lambda: theirs.entropy(a, b)}


@race("Discrete.fit and its cdf, {n:,} distinct values", {"SciPy": None}, n=[101, N])
def test_empirical_cdf(n):
    x, points = uniform()[:n], uniform()[::-1][:n] ** 2
    return {
        "statkern": lambda: distributions.Discrete.fit(x).cdf(points),
        "SciPy": lambda: stats.ecdf(x).cdf.evaluate(points),
    }


@race("bayes from log-likelihoods, {n:,} × 7", {"SciPy": None}, n=[3, 100_003])
def test_bayes(n):
    prior, logs = np.full(7, 1 / 7), -9 * uniform()[: 7 * n].reshape(n, 7)

    def peer():
        joint = logs + np.log(prior)
        return special.softmax(joint, axis=1), special.logsumexp(joint, axis=1)

    return {"statkern": lambda: distributions.bayes(prior, log_likelihood=logs), "SciPy": peer}


@race("Joint.mutual_information, {n} × {n}", {"SciPy": None}, n=[3, 701])
def test_joint(n):
    counts = uniform()[: n * n].reshape(n, n)
    return {
        "statkern": lambda: distributions.Joint(counts, normalize=True).mutual_information(),
        "SciPy": lambda: stats.entropy(counts.sum(0)) + stats.entropy(counts.sum(1)) - stats.entropy(counts.ravel()),
    }
