"""Bayes' rule over finitely many hypotheses."""

import sys
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError, InputTypeError
from statkern._core.inputs import Floats, first_place
from statkern._core.results import Result
from statkern._special import log_softmax, logsumexp
from statkern.distributions.arguments import NOT_NEGATIVE, Range, common_shape, read_probabilities, within
from statkern.distributions.blocks import Numbers
from statkern.distributions.categorical import Categorical
from statkern.distributions.discrete import Discrete
from statkern.distributions.distribution import Distribution, plain
from statkern.distributions.labels import line_up

_LOG = Range(-np.inf, sys.float_info.max, "must be finite or -inf")
_LIKELIHOOD = NOT_NEGATIVE._replace(rule=f"{NOT_NEGATIVE.rule}; pass logarithms as log_likelihood")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BayesResult(Result):
    """The outcome of `bayes`.

    Attributes
    ----------
    posterior
        P(hypothesis | data), along the last axis.
    evidence
        P(data). It underflows to 0 on many observations.
    log_evidence, log_posterior
        Their logarithms, which do not underflow.
    """

    posterior: Floats
    evidence: Numbers
    log_evidence: Numbers
    log_posterior: Floats = field(repr=False)


def bayes(
    prior: ArrayLike | Categorical | Discrete,
    likelihood: ArrayLike | None = None,
    *,
    log_likelihood: ArrayLike | None = None,
    normalize: bool = False,
) -> BayesResult:
    """Update the probabilities of some hypotheses by how well each explains the data.

    Parameters
    ----------
    prior
        P(hypothesis), along the last axis.
    likelihood
        P(data | hypothesis), or a density, along the last axis. Leading axes are separate problems, and broadcast.
    log_likelihood
        Its logarithm, in its place. For many independent observations, pass the sum of theirs.
    normalize
        Whether `prior` holds counts, to be divided by their sum.

    Examples
    --------
    >>> test = stk.distributions.bayes([0.01, 0.99], [0.99, 0.05])
    >>> round(test.evidence, 4), test.posterior.round(3)
    (0.0594, array([0.167, 0.833]))
    """
    if (likelihood is None) == (log_likelihood is None):
        raise InputTypeError("pass either likelihood or log_likelihood")
    if isinstance(prior, Distribution) and not isinstance(prior, (Categorical, Discrete)):
        raise InputTypeError(
            f"prior must give each hypothesis a probability, got {prior!r}",
            parameter="prior",
            remedy="for a rate, see Beta.update",
        )
    name = "log_likelihood" if likelihood is None else "likelihood"
    chances = prior.probs if isinstance(prior, Discrete) else prior
    given, _ = line_up({"prior": chances, name: log_likelihood if likelihood is None else likelihood})
    before = read_probabilities(given["prior"], "prior", normalize)
    fits = np.asarray(within(given[name], name, _LOG if likelihood is None else _LIKELIHOOD))
    if fits.shape[-1:] != before.shape[-1:]:
        raise InputError(
            f"prior has {before.shape[-1]} hypotheses, but {name} has shape {fits.shape}",
            parameter="prior",
            remedy="each needs one",
        )
    common_shape({"prior": before.shape, name: fits.shape})

    with np.errstate(divide="ignore", over="ignore"):
        logs = fits if likelihood is None else np.log(fits)
        # Taking out the largest live term first keeps the prior's digits beside log-likelihoods in the millions.
        largest = np.where(before > 0, logs, -np.inf).max(axis=-1, keepdims=True)
        if (impossible := np.isneginf(largest[..., 0])).any():
            raise InputError(
                f"the evidence is zero: {first_place(name, impossible)} rules out every hypothesis that prior allows",
                remedy="if a product of many likelihoods underflowed, pass the sum of their logs as log_likelihood",
            )
        joint = np.log(before) + np.minimum(logs - largest, 0)
        log_evidence, log_posterior = logsumexp(joint) + largest[..., 0], log_softmax(joint)
        return BayesResult(
            posterior=np.exp(log_posterior),
            evidence=plain(np.exp(log_evidence)),
            log_evidence=plain(log_evidence),
            log_posterior=log_posterior,
        )
