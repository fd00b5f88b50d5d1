"""Vector kernels: softmax, the sigmoid and its kin, entropy and divergences, and their losses."""

from statkern._special.elementwise import binary_entropy, log_sigmoid, logit, odds, sigmoid, sigmoid_derivative
from statkern._special.information import cross_entropy, entropy, js_divergence, kl_divergence, mutual_information
from statkern._special.logits import log_softmax, logsumexp, softmax
from statkern._special.losses import bpr_loss, info_nce, log_loss

__all__ = [
    "binary_entropy",
    "bpr_loss",
    "cross_entropy",
    "entropy",
    "info_nce",
    "js_divergence",
    "kl_divergence",
    "log_loss",
    "log_sigmoid",
    "log_softmax",
    "logit",
    "logsumexp",
    "mutual_information",
    "odds",
    "sigmoid",
    "sigmoid_derivative",
    "softmax",
]
