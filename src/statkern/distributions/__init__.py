"""The distributions that machine learning uses, with their likelihoods, fits and Bayes' rule."""

from statkern.distributions.bayes_rule import BayesResult, bayes
from statkern.distributions.bernoulli import Bernoulli
from statkern.distributions.beta import Beta
from statkern.distributions.categorical import Categorical
from statkern.distributions.discrete import Discrete
from statkern.distributions.distribution import Distribution
from statkern.distributions.gaussian import Gaussian
from statkern.distributions.joint import Joint
from statkern.distributions.laplace import Laplace

__all__ = [
    "BayesResult",
    "Bernoulli",
    "Beta",
    "Categorical",
    "Discrete",
    "Distribution",
    "Gaussian",
    "Joint",
    "Laplace",
    "bayes",
]
