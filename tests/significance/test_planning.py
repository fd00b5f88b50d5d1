import itertools

import numpy as np
import pytest
from scipy import integrate, stats

import statkern as stk


@pytest.mark.parametrize(("effect", "n"), [(0.5, 34), (0.0, 5), (3.0, 2), (-1.0, 6), (0.01, 10**5), (1.5, 60)])
def test_power_agrees_with_integration(effect, n):
    def chance_above(shift, alpha):
        critical, spread = stats.t.isf(alpha, n - 1), stats.chi(n - 1, scale=(n - 1) ** -0.5)
        s = np.linspace(spread.ppf(1e-14), spread.isf(1e-14), 4001)
        return integrate.simpson(spread.pdf(s) * stats.norm.sf(critical * s - shift), x=s)

    shift = effect * np.sqrt(n)
    assert stk.power(2 * effect, 2, n) == pytest.approx(chance_above(shift, 0.025) + chance_above(-shift, 0.025))
    assert stk.power(effect, 1, n, alternative="greater") == pytest.approx(chance_above(shift, 0.05), abs=1e-9)
    assert stk.power(-effect, 1, n, alternative="less") == stk.power(effect, 1, n, alternative="greater")


@pytest.mark.parametrize("alpha", [0.3, 0.05, 1e-6])
def test_power_rises_with_the_effect_and_is_never_nan(alpha):
    n = np.array([2, 3, 5, 30, 1000, 10**6, 10**10])
    power = stk.power(np.geomspace(1e-3, 1e4, 120)[:, None] / np.sqrt(n), 1, n, alpha=alpha)
    assert (np.diff(power, axis=0) >= -1e-9).all()
    assert ((power >= alpha * (1 - 1e-6)) & (power <= 1)).all()


@pytest.mark.parametrize(("alternative", "power"), list(itertools.product(["two-sided", "less"], [0.1, 0.8, 0.99])))
def test_the_inverses_invert(alternative, power):
    options = {"alternative": alternative, "alpha": 0.01}
    effect = -np.array([1e-4, 0.03, 0.5, 1.0])
    n = stk.required_pairs(effect, 2, power=power, **options)
    assert (stk.power(effect, 2, n, **options) >= power).all()
    assert (stk.power(effect, 2, n - 1, **options) < power).all()
    sizes = [2, 3, 25, 10**7]
    found = stk.detectable_effect(2, sizes, power=power, **options)
    np.testing.assert_allclose(stk.power(found, 2, sizes, **options), power, rtol=1e-9)


def test_extremes():
    assert stk.required_pairs(100, 1) == 2
    assert stk.detectable_effect(0, 10) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: stk.power(1, 0, 10), "sd must be positive"),
        (lambda: stk.power(1, 1, [10, 1]), r"n\[1\] is 1"),
        (lambda: stk.power(np.nan, 1, 10), "effect must be finite"),
        (lambda: stk.power([1, 2], 1, [3, 4, 5]), "do not broadcast"),
        (lambda: stk.required_pairs(0, 1), "effect must not be 0"),
        (lambda: stk.required_pairs(1e-12, 1), "large enough"),
        (lambda: stk.required_pairs(-1, 1, alternative="greater"), "be positive"),
        (lambda: stk.required_pairs(1, 1, power=80), "pass 0.8"),
        (lambda: stk.detectable_effect(1, 10, power=0.01), "above alpha"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
