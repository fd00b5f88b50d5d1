"""Seeded simulations of each design's rate of false verdicts, and of its power.

A bound is the design's target plus three standard errors of the simulation. The manual's table has more trials.
"""

from dataclasses import replace

import numpy as np
import pytest
from false_positives import DESIGNS

MAX_FALSE_VERDICTS = {"exponential differences, n = 8": 0.08, "log-normal differences, n = 8": 0.11}
MAX_FALSE_VERDICTS |= {f"log-normal differences, n = {n}": 0.075 for n in (20, 29, 30)}
# The effect gives 80% power to a t-test on the units. Few runs, or a family of comparisons, must lose some of it.
MIN_POWER = {
    "normal scores, n = 12": 0.74,
    "ten models, n = 20": 0.38,
    "3 seeds over 500 users": 0.4,
    "the same with 45% of the cells missing": 0.4,
    "the same with 60% missing": 0.4,
    "2 seeds against 10, 200 users": 0.3,
    "3 seeds against a fixed baseline, 200 users": 0.4,
    "5 seeds that both models share, 200 users": 0.5,
    "the same with `independent_repeats`": 0.78,
    "ranking of 2 models, 3 seeds on 20 tasks": 0.4,
    "ranking of 5 models, 3 seeds on 20 tasks": 0.06,
    "the same with Nemenyi's test": 0.06,
    "unpaired, 2 against 10": 0.35,
}


@pytest.mark.parametrize("name", DESIGNS)
def test_default_verdict_keeps_its_error_rate_and_power(name):
    design = replace(DESIGNS[name], options=DESIGNS[name].options | {"n_resamples": 1000})
    trial_count = 1000 if design.function is None else 300
    rates = design.simulate(np.random.default_rng(1), trial_count)
    max_rate, min_power = MAX_FALSE_VERDICTS.get(name, 0.065), MIN_POWER.get(name, 0.6)
    assert rates.false_verdicts <= max_rate + 3 * np.sqrt(max_rate * (1 - max_rate) / trial_count)
    assert rates.power >= min_power - 3 * np.sqrt(min_power * (1 - min_power) / trial_count)
