"""Significance tests, their adjustment for multiplicity, and their power."""

from statkern._significance.multiplicity import adjust_pvalues
from statkern._significance.planning import detectable_effect, power, required_pairs
from statkern._significance.rank_sums import FriedmanResult, friedman
from statkern._significance.sign_flips import PermutationResult, permutation_test
from statkern._significance.signed_rank import WilcoxonResult, wilcoxon
from statkern._significance.signs import sign_test
from statkern._significance.t_tests import TTestResult, corrected_t, diebold_mariano, paired_t, welch_t

__all__ = [
    "FriedmanResult",
    "PermutationResult",
    "TTestResult",
    "WilcoxonResult",
    "adjust_pvalues",
    "corrected_t",
    "detectable_effect",
    "diebold_mariano",
    "friedman",
    "paired_t",
    "permutation_test",
    "power",
    "required_pairs",
    "sign_test",
    "welch_t",
    "wilcoxon",
]
