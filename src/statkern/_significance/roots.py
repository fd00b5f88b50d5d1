"""A root finder for one positive unknown. scipy.optimize takes longer to import than any of its uses here to run."""

from collections.abc import Callable


def solve_rising(f: Callable[[float], float], guess: float) -> float:
    """The root of a rising function that is negative at 0, to 1e-13, by the Illinois form of false position."""
    low, f_low, high, f_high = 0.0, f(0.0), guess, f(guess)
    while f_high < 0:
        low, f_low, high, f_high = high, f_high, 2 * high, f(2 * high)
    last_moved = 0
    while high - low > 1e-13 * high and f_high != 0:
        x = low + (high - low) * f_low / (f_low - f_high)
        x = x if low < x < high else (low + high) / 2
        if (value := f(x)) < 0:
            low, f_low, f_high, last_moved = x, value, f_high / 2 if last_moved < 0 else f_high, -1
        else:
            high, f_high, f_low, last_moved = x, value, f_low / 2 if last_moved > 0 else f_low, 1
    return high
