"""From the statistics of a and b to what is reported: a's alone, their gap, or the gap over |b|."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Floats


@dataclass(frozen=True)
class Contrast:
    """Outputs come as all of a's and then all of b's, each measured from its origin."""

    kind: Literal["single", "gap", "lift"] = "single"

    def origin(self, origins: Floats) -> Floats:
        if self.kind == "single":
            return origins
        a, b = _halves(origins)
        return a - b if self.kind == "gap" else np.zeros(len(a))

    def apply(self, values: Floats, origins: Floats) -> Floats:
        """From outputs × samples to results × samples, measured from `origin`."""
        if self.kind == "single":
            return values
        a, b = _halves(values)
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.kind == "gap":
                return a - b
            origin_a, origin_b = _halves(origins[:, None])
            return ((origin_a - origin_b) + (a - b)) / np.abs(origin_b + b)

    def slopes(self, estimates: Floats) -> Floats:
        """The derivative of each result by each output, as (1 or 2) × results."""
        if self.kind == "single":
            return np.ones((1, len(estimates)))
        a, b = _halves(estimates)
        if self.kind == "gap":
            return np.array([np.ones(len(a)), -np.ones(len(a))])
        return np.array([1 / np.abs(b), -(a / b) / np.abs(b)])

    def bounds(self, low: float, high: float) -> tuple[float, float]:
        """The results that statistics within these bounds can give."""
        if self.kind == "lift":
            return (-1.0 if low >= 0 else -np.inf), np.inf
        return (low, high) if self.kind == "single" else (low - high, high - low)

    def check(self, origins: Floats, values: Floats, grains: Floats) -> None:
        """Refuse a lift over a statistic that is zero, or zero but for rounding."""
        if self.kind == "lift":
            size = np.abs(origins) + np.abs(values) + np.where(np.isfinite(grains), grains, 0)
            if (_halves(np.abs(origins + values) - 1e-15 * size)[1] <= 0).any():
                raise InputError(
                    f"{format_argument('relative', True)} has a zero denominator: the baseline's statistic is zero",
                    parameter="relative",
                    remedy=f"omit {format_argument('relative')} for the absolute difference",
                )


def _halves(outputs: Floats) -> tuple[Floats, Floats]:
    return outputs[: len(outputs) // 2], outputs[len(outputs) // 2 :]
