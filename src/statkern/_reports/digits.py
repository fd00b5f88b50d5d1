"""Numbers as text, with the digits that matter and no more."""

import math
from collections.abc import Iterable
from decimal import ROUND_CEILING, Context

from statkern._significance.exact import SMALLEST

MISSING = "n/a"

# Past these, a number is shorter with an exponent.
_MOST_FIXED_PLACES = 7
_LARGEST_FIXED = 1e15
_MOST_DIGITS = 15


def decimals_for(scale: float, digits: int) -> int:
    """The decimal places that show `scale` to so many significant digits; negative for tens and above."""
    return digits - 1 - _exponent(scale, digits) if scale and math.isfinite(scale) else 0


def number(value: float, decimals: int | None = None, *, keep: int = 1, signed: bool = False) -> str:
    """`value` to `decimals` places (by default, three significant digits), or more to `keep` significant digits."""
    if math.isnan(value):
        return MISSING
    if value == 0:
        return f"{0:.{decimals if decimals and 0 < decimals <= _MOST_FIXED_PLACES else 0}f}"
    sign = "+" if signed else ""
    if math.isinf(value):
        return f"{value:{sign}}"
    wanted = decimals_for(value, 3) if decimals is None else decimals
    places = min(max(wanted, decimals_for(value, keep)), decimals_for(value, _MOST_DIGITS))
    if abs(value) < _LARGEST_FIXED and (places <= _MOST_FIXED_PLACES or abs(value) >= 1e-4):
        return f"{value:{sign}.{max(places, 0)}f}"
    return f"{value:{sign}.{max(places + _exponent(value, _MOST_DIGITS), 0)}e}"


def gap_decimals(estimate: float, low: float, high: float) -> int | None:
    """The places for an estimate and its interval: two digits of the margin. None if all are zero or missing."""
    sizes = [abs(value) for value in (estimate, low, high) if SMALLEST < abs(value) < math.inf]
    if not sizes:
        return None
    # A margin that is a millionth of the estimate is of no interest, and may be rounding alone.
    margins = [margin for margin in (estimate - low, high - estimate) if 1e-6 * max(sizes) < margin < math.inf]
    return decimals_for(max(margins), 2) if margins else decimals_for(max(sizes), 3)


def score_decimals(scores: Iterable[float], apart: int = 2) -> int:
    """The places for scores seen together: three digits of the middle one, and `apart` digits of their range."""
    finite = [score for score in scores if math.isfinite(score)] or [0.0]
    typical, spread = sorted(map(abs, finite))[len(finite) // 2], max(finite) - min(finite)
    places = 3 if typical in (0, 1) else decimals_for(typical, 3)
    return max(places, decimals_for(spread, apart)) if spread > 1e-14 * typical else places


def is_open_at_zero(end: float) -> bool:
    """Whether an interval's `end` is the sentinel for an end that lies at zero and excludes it."""
    return abs(end) == SMALLEST


def format_interval_end(end: float, decimals: int | None) -> str:
    """Format one end of an interval for a sentence."""
    if is_open_at_zero(end):
        return f"just {'above' if end > 0 else 'below'} 0"
    return number(end, decimals, signed=True)


def interval(low: float, high: float, decimals: int | None = None, *, signed: bool = True) -> str:
    """An interval in brackets, with a parenthesis at an end that is infinite or open at zero."""
    if math.isnan(low) or math.isnan(high):
        return MISSING
    if low == high and is_open_at_zero(low):  # "(0, 0)" would be empty, and would lose the sign
        return format_interval_end(low, decimals)
    ends = ", ".join("0" if is_open_at_zero(end) else number(end, decimals, signed=signed) for end in (low, high))
    is_low_open, is_high_open = (math.isinf(end) or is_open_at_zero(end) for end in (low, high))
    return f"{'(' if is_low_open else '['}{ends}{')' if is_high_open else ']'}"


def pvalue(p: float, alpha: float = 0.05, *, is_bound: bool = False) -> str:
    """A p-value that is never 0, and never rounded to the other side of `alpha`. An upper bound is rounded up."""
    if math.isnan(p):
        return MISSING
    if p < 1e-300:
        return "<1e-300"
    is_bound = is_bound and p < 1  # an adjusted p-value that is capped at 1 may equal 1
    precisions = range(2 if p < 0.001 else 3, 18)
    candidates = (f"{_round_up(p, digits) if is_bound else p:.{digits}g}" for digits in precisions)
    return "<" * is_bound + next((text for text in candidates if (float(text) < alpha) == (p < alpha)), repr(p))


def p_equals(p: float, alpha: float = 0.05, *, is_bound: bool = False) -> str:
    """A p-value as a sentence gives it."""
    text = pvalue(p, alpha, is_bound=is_bound)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def percent(level: float) -> str:
    """A confidence level, such as 95% or 99.9%."""
    return f"{100 * level:.10g}%"


def _round_up(value: float, digits: int) -> float:
    """Round up to `digits` significant digits, ignoring floating-point error: 3 * 0.0002 gives 0.0006, not 0.00061."""
    return float(Context(prec=digits, rounding=ROUND_CEILING).create_decimal(f"{value:.{_MOST_DIGITS}g}"))


def _exponent(value: float, digits: int) -> int:
    """The power of ten of `value` once it is rounded, so that 0.0009999 counts as 0.0010."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])
