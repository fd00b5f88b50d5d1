"""The rate of false verdicts and the power of the default analysis, by design: python benches/false_positives.py

A design draws scores of models × repeats × units × trials. The trials become the metrics of one table, so that one
call with ``adjust="none"`` decides them all. For the power, the second model gains or loses a constant, which a
t-test with the true standard error and n - 1 degrees of freedom would detect with probability 0.8.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, stats

import statkern as stk

type Array = np.typing.NDArray[Any]
type Generator = np.random.Generator


class Rates(NamedTuple):
    """The fractions of trials with a wrong verdict, and with the right one, for the default and a plain t-test."""

    false_verdicts: float
    power: float
    plain_false_verdicts: float
    plain_power: float


def compare_trials(
    scores: Array, *, units: Array | None = None, clusters: Array | None = None, **options: Any
) -> Array:
    """Return the sign of each trial's verdict. Cells that are missing in every trial are not rows."""
    indices = np.nonzero(~np.isnan(scores).all(axis=-1))
    model, repeat, unit = indices
    trials = {f"trial {index}": column for index, column in enumerate(scores[indices].T)}
    table = {"model": model, "item": unit if units is None else units[unit], **trials}
    if scores.shape[1] > 1:
        table[options.setdefault("repeat", "seed")] = repeat
    if clusters is not None:
        table["passage"], options["cluster"] = clusters[unit], "passage"
    options |= {"model": "model", "unit": "item", "adjust": "none", "higher_is_better": True}
    return get_signs(stk.compare(table, score=list(trials), **options).rows)


def get_signs(rows: Any) -> Array:
    return np.array([np.sign(row.gap) * (row.verdict != "inconclusive") for row in rows])


def run_plain_test(scores: Array, *, paired: bool = True, **_: Any) -> Array:
    """Return the sign of each trial's verdict by a t-test on the units' means, or by Welch's test."""
    first, second = np.ma.masked_invalid(scores[:2]).mean(axis=1).filled(np.nan)
    result = (stk.paired_t if paired else stk.welch_t)(second, first, nan_policy="omit")
    return np.sign(result.estimate) * (result.pvalue < 0.05)


def decide_each_trial(scores: Array, function: Callable[[Array], Any], is_null: bool) -> Array:
    """Return the second model's verdict against the first, or if `is_null`, whether any pair gets one."""
    signs = []
    for trial in np.moveaxis(scores, -1, 0):
        rows = function(trial).rows
        pair = [row for row in rows if {row.model, row.baseline} == {"0", "1"}]
        signs.append(get_signs(rows).any() if is_null else get_signs(pair)[0] * (1 if pair[0].model == "1" else -1))
    return np.array(signs, float)


def compare_models(scores: Array) -> Any:
    return stk.compare(dict(enumerate(scores[:, 0])))


def rank_models(scores: Array, **options: Any) -> Any:
    model, seed, task = np.indices(scores.shape).reshape(3, -1)
    table = {"model": model, "seed": seed, "task": task, "score": scores.ravel()}
    return stk.rank_models(table, score="score", model="model", unit="task", repeat="seed", **options)


def compare_rmse(errors: Array) -> Any:
    table = {
        "date": list_dates(errors.shape[-1]),
        "y": np.zeros(errors.shape[-1]),
        "0": errors[0, 0],
        "1": errors[1, 0],
    }
    return stk.compare_predictions("y", table, models=["0", "1"], metrics="rmse", n_resamples=2000)


def list_dates(count: int) -> Array:
    return np.datetime64("2024-01-01") + np.arange(count).astype("timedelta64[D]")


@dataclass(frozen=True)
class Design:
    """`draw(rng, trials, effect)` gives the scores. `function` analyses one trial, where they cannot share a table."""

    draw: Callable[[Generator, int, Array], Array]
    options: dict[str, Any]
    function: Callable[[Array], Any] | None = None

    def simulate(self, rng: Generator, trial_count: int) -> Rates:
        null = self.draw(rng, trial_count, np.zeros(trial_count))
        means = np.ma.masked_invalid(null[:2]).mean(axis=1).mean(axis=1)
        n, signs = null.shape[2], np.resize([1.0, -1.0], trial_count)
        effect = stk.detectable_effect(np.sqrt(n) * (means[1] - means[0]).std(), n)
        shifted = self.draw(rng, trial_count, effect * signs)
        if self.function is None:
            decided = compare_trials(null, **self.options), compare_trials(shifted, **self.options)
        else:
            decided = decide_each_trial(null, self.function, True), decide_each_trial(shifted, self.function, False)
        plain = run_plain_test(null, **self.options), run_plain_test(shifted, **self.options)
        return Rates(
            *(rate for one, other in (decided, plain) for rate in (np.mean(one != 0), np.mean(other == signs)))
        )


def add_effect(scores: Array, effect: Array) -> Array:
    scores[1] += effect
    return scores


def draw_normal(rng: Generator, trials: int, effect: Array, n: int, models: int = 2) -> Array:
    return add_effect(rng.normal(size=(models, 1, n, trials)), effect)


def draw_skewed(rng: Generator, trials: int, effect: Array, n: int, distribution: Any) -> Array:
    differences = distribution.rvs((1, n, trials), random_state=rng) - distribution.mean()
    return np.stack([np.zeros_like(differences), differences + effect])


def draw_binary(rng: Generator, trials: int, effect: Array, n: int, samples: int = 1) -> Array:
    """Each item has one difficulty for both models, and each sample is an independent draw."""
    probabilities = add_effect(np.repeat(rng.beta(3, 2, size=(1, 1, n, trials)), 2, axis=0), effect)
    return 1.0 * (rng.random((2, samples, n, trials)) < probabilities)


def draw_clustered(rng: Generator, trials: int, effect: Array, clusters: Array) -> Array:
    """0/1 scores, where each model has its own accuracy on each passage."""
    probabilities = add_effect(rng.beta(4, 3, size=(2, 1, clusters.max() + 1, trials)), effect)[:, :, clusters]
    return 1.0 * (rng.random(probabilities.shape) < probabilities)


def draw_runs(
    rng: Generator,
    trials: int,
    effect: Array,
    n: int,
    runs: tuple[int, ...],
    run_sd: float | tuple[float, ...] = 0.1,
    shared_sd: float = 0,
    missing: float = 0,
) -> Array:
    """Each run shifts its units by a draw of `run_sd`, and each run label shifts all models by one of `shared_sd`."""
    shape = len(runs), max(runs)
    shifts = np.reshape(run_sd, (-1, 1, 1, 1)) * rng.normal(size=(*shape, 1, trials))
    scores = rng.normal(size=(*shape, n, trials)) + shifts + shared_sd * rng.normal(size=(shape[1], 1, trials))
    scores[np.arange(shape[1]) >= np.array(runs)[:, None]] = np.nan
    scores[rng.random(scores.shape[:3]) < missing] = np.nan
    return add_effect(scores + 3 * rng.normal(size=(n, trials)), effect)


def draw_fixed_baseline(rng: Generator, trials: int, effect: Array, n: int) -> Array:
    """Only one model has seeds, and they matter about as much as the choice of users: the hardest mixture."""
    shifts = np.array([0, 0.3])[:, None, None, None] * rng.normal(size=(2, 3, 1, trials))
    return add_effect(0.7 * rng.normal(size=(2, 1, n, trials)) + shifts, effect)


def draw_arms(rng: Generator, trials: int, effect: Array, sizes: tuple[int, int], rows: int = 1) -> Array:
    """Each unit has a level of its own, and `rows` rows."""
    scores = np.repeat(rng.normal(size=(2, 1, max(sizes), trials)), rows, axis=2)
    scores += (rows > 1) * rng.normal(size=scores.shape)
    scores[0, :, sizes[0] * rows :] = scores[1, :, sizes[1] * rows :] = np.nan
    return add_effect(scores, effect)


def draw_forecast_errors(rng: Generator, trials: int, effect: Array, n: int, correlation: float) -> Array:
    """Absolute AR(1) errors. The second forecast's are scaled, so that they stay positive."""
    innovations = rng.normal(size=(2, 1, n + 50, trials)) * np.sqrt(1 - correlation**2)
    errors = np.abs(signal.lfilter([1], [1, -correlation], innovations, axis=2))[:, :, 50:]
    errors[1] *= np.exp(effect / np.sqrt(2 / np.pi))
    return errors


def draw_cross_validation(rng: Generator, trials: int, effect: Array, n: int = 200, k: int = 5) -> Array:
    """Nearest-mean classifiers, trained and tested k × k times on two sets of equally useful features."""
    sign = np.resize([1.0, -1.0], n)
    features = rng.normal(size=(2, trials, n, 4)) + 0.3 * sign[:, None]
    accuracy = []
    for _ in range(k):
        for test in rng.permutation(n) % k == np.arange(k)[:, None]:
            positive, negative = (features[:, :, ~test & (sign == y)].mean(axis=2, keepdims=True) for y in (1, -1))
            margin = ((features[:, :, test] - (positive + negative) / 2) * (positive - negative)).sum(axis=-1)
            accuracy.append((margin * sign[test] > 0).mean(axis=-1))
    return add_effect(np.stack(accuracy, axis=1)[:, None], effect)


def build_cluster_design(sizes: list[int]) -> Design:
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    return Design(partial(draw_clustered, clusters=clusters), {"clusters": clusters})


def build_run_design(n: int, runs: tuple[int, ...], options: dict[str, Any] | None = None, **data: Any) -> Design:
    return Design(partial(draw_runs, n=n, runs=runs, **data), options or {})


def build_ranking_design(runs: tuple[int, ...], run_sd: float, **options: Any) -> Design:
    return Design(partial(draw_runs, n=20, runs=runs, run_sd=run_sd), {}, partial(rank_models, **options))


def build_forecast_design(n: int, correlation: float, function: Callable[[Array], Any] | None = None) -> Design:
    return Design(partial(draw_forecast_errors, n=n, correlation=correlation), {"units": list_dates(n)}, function)


DESIGNS = {
    **{f"normal scores, n = {n}": Design(partial(draw_normal, n=n), {}) for n in (5, 12, 200)},
    **{f"0/1 scores, n = {n}": Design(partial(draw_binary, n=n), {}) for n in (20, 200)},
    **{
        f"{name} differences, n = {n}": Design(partial(draw_skewed, n=n, distribution=distribution), {})
        for name, distribution, sizes in [
            ("exponential", stats.expon(), (8, 12, 20, 100)),
            ("log-normal", stats.lognorm(1), (8, 20, 29, 30, 100)),
        ]
        for n in sizes
    },
    "ten models, n = 20": Design(partial(draw_normal, n=20, models=10), {}, compare_models),
    "30 clusters of 10 items": build_cluster_design([10] * 30),
    "20 clusters, one with half the items": build_cluster_design([190] + [10] * 19),
    "5 × 5 cross-validation": Design(draw_cross_validation, {"folds": 5}),
    "3 seeds over 500 users": build_run_design(500, (3, 3)),
    "the same with 45% of the cells missing": build_run_design(500, (3, 3), {"nan_policy": "omit"}, missing=0.45),
    "the same with 60% missing": build_run_design(500, (3, 3), {"nan_policy": "omit"}, missing=0.6),
    "2 seeds against 10, 200 users": build_run_design(200, (2, 10), run_sd=0.3),
    "3 seeds against a fixed baseline, 200 users": Design(partial(draw_fixed_baseline, n=200), {}),
    "5 seeds that both models share, 200 users": build_run_design(200, (5, 5), shared_sd=2),
    "14 dates as `repeat`, 200 users": build_run_design(200, (14, 14), {"repeat": "date"}, shared_sd=2),
    "5 samples of 200 questions": Design(partial(draw_binary, n=200, samples=5), {}),
    "the same with `independent_repeats`": Design(
        partial(draw_binary, n=200, samples=5), {"independent_repeats": True}
    ),
    "ranking of 2 models, 3 seeds on 20 tasks": build_ranking_design((3,) * 2, 0.5),
    "ranking of 5 models, 3 seeds on 20 tasks": build_ranking_design((3,) * 5, 0.5),
    "the same with Nemenyi's test": build_ranking_design((3,) * 5, 0.5, posthoc="nemenyi"),
    **{
        f"unpaired, {one} against {other}": Design(partial(draw_arms, sizes=(one, other)), {"paired": False})
        for one, other in [(3, 5), (2, 10), (10, 100), (200, 200)]
    },
    "unpaired, 100 users an arm with 8 rows each": Design(
        partial(draw_arms, sizes=(100, 100), rows=8), {"paired": False, "units": np.arange(800) // 8}
    ),
    **{f"forecast errors, ρ = 0.8, {n} dates": build_forecast_design(n, 0.8) for n in (60, 365)},
    "forecast errors, ρ = 0, 365 dates": build_forecast_design(365, 0),
    "RMSE of forecasts, ρ = 0.8, 365 dates": build_forecast_design(365, 0.8, compare_rmse),
}


def format_row(name: str) -> str:
    rng = np.random.default_rng(0)
    rates = np.mean([DESIGNS[name].simulate(rng, 1000) for _ in range(10)], axis=0)
    return f"| {name} | {rates[0]:.1%} | {rates[1]:.0%} | {rates[2]:.1%} | {rates[3]:.0%} |"


if __name__ == "__main__":
    print("| Design | False verdicts | Power | t-test: false verdicts | t-test: power |\n|---|--:|--:|--:|--:|")
    with ProcessPoolExecutor() as executor:
        for row in executor.map(format_row, DESIGNS):
            print(row, flush=True)
