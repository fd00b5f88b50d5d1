import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from statkern._reports import digits

sizes = st.floats(1e-300, 1e300)


@given(sizes, st.sampled_from([-1, 1]), st.none() | st.integers(-5, 12))
def test_a_gap_keeps_its_sign_and_two_digits(size, sign, places):
    text = digits.number(sign * size, places, keep=2, signed=True)
    assert float(text) == pytest.approx(sign * size, rel=0.0501, abs=0)
    assert text[0] in "+-"
    assert len(text) <= 23


@given(st.floats(-100, 100), st.floats(1e-3, 1e3))
def test_the_ends_of_an_interval_stay_apart(estimate, margin):
    low, high = estimate - margin, estimate + margin
    shown = digits.interval(low, high, digits.gap_decimals(estimate, low, high))
    assert [float(end) for end in shown[1:-1].split(", ")] == pytest.approx([low, high], rel=0, abs=0.051 * margin)


def test_an_interval_of_rounding_error_alone_adds_no_digits():
    assert digits.gap_decimals(0.1, 0.1 - 1e-16, 0.1 + 1e-16) == 3


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.01, math.inf, "[+0.010, +inf)"),
        (-math.inf, -0.0, "(-inf, 0.000]"),
        (-math.inf, math.inf, "(-inf, +inf)"),
        (math.nan, math.nan, "n/a"),
        (5e-324, 1.0, "(0, +1.000]"),
        (-1.0, -5e-324, "[-1.000, 0)"),
        (5e-324, math.inf, "(0, +inf)"),
        (5e-324, 5e-324, "just above 0"),
        (-5e-324, -5e-324, "just below 0"),
        (-0.00002, 0.5, "[-0.00002, +0.500]"),
    ],
)
def test_intervals(low, high, expected):
    assert digits.interval(low, high, 3) == expected


@given(st.floats(-1e-3, 1e-3), st.sampled_from([0.05, 0.01, 0.0625, 1 - 0.95]))
def test_a_pvalue_stays_on_its_side_of_alpha(offset, alpha):
    p = alpha + offset
    assert (float(digits.pvalue(p, alpha)) < alpha) == (p < alpha)


def test_pvalues():
    assert [digits.pvalue(p) for p in (1.0, 0.0625, 0.049996, 3.21e-12)] == ["1", "0.0625", "0.049996", "3.2e-12"]
    assert digits.p_equals(0.0) == "p < 1e-300"


@pytest.mark.parametrize(
    ("p", "expected"),
    [(2 / 10_001, "<0.0002"), (3 * 0.0002, "<0.0006"), (0.000201, "<0.00021"), (0.01231, "<0.0124"), (1.0, "1")],
)
def test_pvalue_formats_a_bound(p, expected):
    assert digits.pvalue(p, is_bound=True) == expected


@given(st.floats(1e-12, 0.999) | st.floats(0.05 - 1e-15, 0.05 + 1e-15))
def test_pvalue_rounds_a_bound_up_without_crossing_alpha(p):
    bound = float(digits.pvalue(p, is_bound=True).removeprefix("<"))
    assert p * (1 - 1e-14) <= bound <= p * 1.1
    assert (bound < 0.05) == (p < 0.05)


def test_scores_with_a_large_offset_differ_in_print():
    scores = [1e9 + 0.001, 1e9 + 0.002]
    assert [digits.number(x, digits.score_decimals(scores)) for x in scores] == ["1000000000.0010", "1000000000.0020"]
