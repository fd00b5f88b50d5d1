"""Probability and statistics for machine learning: is model B really better than model A?

``import statkern as stk``, then start with `compare`, `bootstrap` or `softmax`.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

__version__: str

# Each family is imported when one of its names is first used, which keeps `import statkern` light.
_FAMILIES = {
    "_core": "ConfidenceInterval InputError TestResult show_config",
    "_special": """softmax log_softmax logsumexp sigmoid log_sigmoid sigmoid_derivative logit odds entropy cross_entropy
        kl_divergence js_divergence binary_entropy mutual_information log_loss bpr_loss info_nce""",
    "_significance": """paired_t wilcoxon sign_test permutation_test corrected_t welch_t friedman adjust_pvalues power
        diebold_mariano required_pairs detectable_effect TTestResult WilcoxonResult PermutationResult FriedmanResult""",
    "_resampling": "bootstrap bootstrap_metric Quantile TrimmedMean BootstrapResult",
    "_comparison": """compare compare_predictions compare_estimators rank_models bootstrap_table Comparison
        ComparisonRow Ranking BootstrapReport""",
    "_io": "read_table",
}
_SUBPACKAGES = ("metrics", "calibration", "distributions")
_HOME = {name: family for family, names in _FAMILIES.items() for name in names.split()}

if _TYPE_CHECKING:
    from statkern import calibration as calibration
    from statkern import distributions as distributions
    from statkern import metrics as metrics
    from statkern._comparison import *  # noqa: F403
    from statkern._core import *  # noqa: F403
    from statkern._io import *  # noqa: F403
    from statkern._resampling import *  # noqa: F403
    from statkern._significance import *  # noqa: F403
    from statkern._special import *  # noqa: F403
else:
    __all__ = [*_HOME, *_SUBPACKAGES]

    def __getattr__(name: str) -> object:
        if name in _HOME:
            value = getattr(_import_module(f"statkern.{_HOME[name]}"), name)
        elif name in _SUBPACKAGES:
            value = _import_module(f"statkern.{name}")
        elif name == "__version__":
            value = _import_module("importlib.metadata").version("statkern")
        else:
            raise AttributeError(f"module 'statkern' has no attribute {name!r}")
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
