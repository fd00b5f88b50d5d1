"""What happens to a unit for which a model has no score."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from statkern._core.errors import InputError, PairingError, format_argument
from statkern._core.inputs import Floats, Mask
from statkern._core.options import check_choice, check_number, get_choices
from statkern._table.scores import ScoreMatrix
from statkern._table.table import Table

type MissingScorePolicy = Literal["auto", "raise", "omit"]

_MAX_DROPPED_PERCENT = 5


@dataclass(frozen=True)
class MissingScores:
    """The public arguments `nan_policy` and `fill_value`."""

    nan_policy: MissingScorePolicy = "auto"
    fill_value: float | None = None

    def __post_init__(self) -> None:
        check_choice("nan_policy", self.nan_policy, get_choices(MissingScorePolicy))
        if self.fill_value is None:
            return
        name = format_argument("fill_value")
        if not np.isfinite(check_number("fill_value", self.fill_value)):
            raise InputError(f"{name} must be finite, got {self.fill_value}", parameter="fill_value")
        if self.nan_policy != "auto":
            cause = f"{name} leaves no missing score for {format_argument('nan_policy', self.nan_policy)}"
            raise InputError(cause, parameter="fill_value", remedy="pass only one of them")

    def fill(self, matrix: ScoreMatrix, units: Mask | None) -> ScoreMatrix:
        """Return `matrix` with `fill_value`, if there is one, for each missing score of `units` (None for all)."""
        if self.fill_value is None:
            return matrix
        is_missing = np.isnan(matrix.values) & (True if units is None else units)
        return replace(matrix, values=np.where(is_missing, self.fill_value, matrix.values))

    def apply_to_rows(self, table: Table, header: str, values: Floats) -> Floats:
        """Fill or check the scores of single rows, before averaging or padding hides a missing one."""
        if self.nan_policy == "raise" and (is_missing := np.isnan(values)).any():
            cause = f"is missing, and {format_argument('nan_policy', 'raise')} allows no missing score"
            raise InputError(cause, parameter="nan_policy", location=table.locate_first(is_missing, header))
        return values if self.fill_value is None else np.where(np.isnan(values), self.fill_value, values)

    def check_dropped(self, subject: str, units: str, complete_count: int, scored_count: int, unit_count: int) -> None:
        """Raise InputError if too many units are incomplete.

        Of `unit_count` units, `scored_count` have a score from any model of `subject`, and `complete_count` from all.
        """
        total = unit_count if self.nan_policy == "raise" else scored_count
        limit = {"auto": _MAX_DROPPED_PERCENT, "raise": 0, "omit": 100}[self.nan_policy]
        if 100 * (total - complete_count) > limit * total:
            raise PairingError(
                f"a score is missing for {total - complete_count:,} of the {total:,} {units} of {subject}, and "
                f"{format_argument('nan_policy', self.nan_policy)} allows {f'{limit}%' if limit else 'none'}",
                parameter="nan_policy",
                remedy=f"pass {format_argument('fill_value', ...)} if a missing score stands for a value, such as 0 "
                f"for a failure, or {format_argument('nan_policy', 'omit')} if scores are missing for reasons "
                "unrelated to their values",
            )
