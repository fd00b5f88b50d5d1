"""Compare models: pair their units, choose the test, adjust, and give the verdict."""

from statkern._comparison.compare_scores import compare
from statkern._comparison.estimators import compare_estimators
from statkern._comparison.predictions import compare_predictions
from statkern._comparison.ranking import rank_models
from statkern._comparison.results import Comparison, ComparisonRow, Ranking
from statkern._comparison.table_bootstrap import BootstrapReport, bootstrap_table

__all__ = [
    "BootstrapReport",
    "Comparison",
    "ComparisonRow",
    "Ranking",
    "bootstrap_table",
    "compare",
    "compare_estimators",
    "compare_predictions",
    "rank_models",
]
