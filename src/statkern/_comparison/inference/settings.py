"""The options that decide how pairs are tested, checked once."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from statkern._core.inputs import Floats
from statkern._core.options import Alternative, check_choice, get_choices
from statkern._core.progress import Progress, Report
from statkern._core.seeds import Rng
from statkern._resampling.settings import check_settings
from statkern._significance import FriedmanResult
from statkern._significance.multiplicity import ADJUSTMENTS, Adjustment, adjust_pvalues
from statkern._table.missing_scores import MissingScores
from statkern._table.selection import get_baseline_index

type Test = Literal[
    "auto", "paired_t", "corrected_t", "welch_t", "hac_t", "wilcoxon", "sign", "permutation", "bootstrap"
]
type Adjust = Adjustment | Literal["none"]
type Pairing = Literal["baseline", "all"]

_MIRRORED: dict[Alternative, Alternative] = {"two-sided": "two-sided", "greater": "less", "less": "greater"}


@dataclass(kw_only=True)
class Settings:
    """The public options, with `rng` turned into a seed, and what is known of the splits.

    `overlap` is ``n_test / n_train`` for cross-validation scores, and `temporal` says that the splits follow time.
    `friedman` is the overall test of a ranking.
    """

    pairs: Pairing = "baseline"
    baseline: object = None
    test: Test = "auto"
    alternative: Alternative = "two-sided"
    adjust: Adjust = "holm"
    confidence_level: float = 0.95
    n_resamples: float = 10_000
    rng: Rng = 0
    workers: int | None = None
    progress: Progress = None
    overlap: float = 0.0
    temporal: bool = False
    missing: MissingScores = field(default_factory=MissingScores)
    friedman: FriedmanResult | None = None

    def __post_init__(self) -> None:
        check_choice("pairs", self.pairs, get_choices(Pairing))
        check_choice("adjust", self.adjust, (*ADJUSTMENTS, "none"))
        checked = check_settings(
            self.n_resamples, "auto", self.confidence_level, self.alternative, self.rng, self.workers, self.progress
        )
        self.n_resamples, self.rng = checked.n_resamples, checked.seed

    @property
    def alpha(self) -> float:
        return float(f"{1 - self.confidence_level:.12g}")

    @property
    def has_overall_difference(self) -> bool:
        return self.friedman is None or self.friedman.pvalue < self.alpha

    @cached_property
    def nemenyi_pvalues(self) -> Floats:
        assert self.friedman is not None
        return self.friedman.nemenyi_pvalues()

    def get_resampling_options(self, alternative: Alternative, progress: Report) -> dict[str, Any]:
        """Return the keyword arguments of a function that resamples."""
        shared = {name: getattr(self, name) for name in ("confidence_level", "n_resamples", "rng", "workers")}
        return shared | {"alternative": alternative, "progress": progress}

    def get_alternative(self, higher_is_better: bool) -> Alternative:
        """Return the alternative in terms of ``model - baseline``, since "greater" means better."""
        return self.alternative if higher_is_better else _MIRRORED[self.alternative]

    def adjust_pvalues(self, pvalues: Floats) -> Floats:
        """Return the p-values adjusted as one family."""
        if self.adjust == "none" or len(pvalues) == 1:
            return np.array(pvalues)
        return adjust_pvalues(pvalues, self.adjust, nan_policy="omit")

    def list_model_pairs(self, models: tuple[str, ...]) -> list[tuple[int, int]]:
        """Return the (model, baseline) indices to compare. With all pairs, the earlier model is the baseline."""
        first = get_baseline_index(models, self.baseline)
        order = [first, *(at for at in range(len(models)) if at != first)]
        baselines = order if self.pairs == "all" else order[:1]
        return [(model, baseline) for at, baseline in enumerate(baselines) for model in order[at + 1 :]]
