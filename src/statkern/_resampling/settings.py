"""The options that every bootstrap shares, checked before any work is done."""

import math
from dataclasses import dataclass
from typing import Literal

from statkern._core.options import MOST_RESAMPLES, Alternative, check_choice, check_count, get_choices, tail_areas
from statkern._core.progress import Progress, reporting
from statkern._core.seeds import Rng, resolve_seed
from statkern._core.workers import check_workers

type Method = Literal["auto", "percentile", "basic", "bca"]


@dataclass(frozen=True)
class Settings:
    """Build it with `check_settings`."""

    n_resamples: float  # a whole number, or infinity
    method: Method
    confidence_level: float
    alternative: Alternative
    areas: tuple[float, float]  # the chance left below and above the interval
    seed: int
    workers: int | None
    progress: Progress


def check_settings(
    n_resamples: float,
    method: Method,
    confidence_level: float,
    alternative: Alternative,
    rng: Rng,
    workers: int | None,
    progress: Progress,
) -> Settings:
    if not (isinstance(n_resamples, float) and n_resamples == math.inf):
        n_resamples = check_count("n_resamples", n_resamples, least=2, most=MOST_RESAMPLES)
    if isinstance(method, str) and method.lower() == "bca":  # SciPy spells it "BCa"
        method = "bca"
    check_choice("method", method, get_choices(Method))
    areas = tail_areas(confidence_level, alternative)
    check_workers(workers)
    reporting(progress, "")
    return Settings(
        n_resamples, method, float(confidence_level), alternative, areas, resolve_seed(rng), workers, progress
    )
