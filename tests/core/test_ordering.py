import numpy as np
import pytest

from statkern._core import ordering

N = 70_001
RNG = np.random.default_rng(0)
COLUMNS = {
    "normal": RNG.normal(size=N),
    "ties and both zeros": RNG.normal(size=N).round(),
    "close values far from the centre": np.r_[np.zeros(N // 2 + 9), 1 + 1e-14 * RNG.random(N // 2)],
    "extremes": RNG.choice([-np.inf, -1e308, 5e-324, 1e308, np.inf], N),
    "integers past float64": 2**62 + RNG.integers(1000, size=N),
    "strided float32": RNG.random(2 * N, np.float32)[::2],
    "short": RNG.integers(3, size=100),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_sort_order_is_the_stable_argsort(name):
    np.testing.assert_array_equal(ordering.sort_order(COLUMNS[name]), np.argsort(COLUMNS[name], kind="stable"))


@pytest.mark.parametrize("shape", [(1, 1001), (3, 333), (200, 7)])
def test_rows_sorted_in_steps_are_sorted(shape, monkeypatch):
    monkeypatch.setattr(ordering, "_LONGEST_SORT", 50)
    table = np.random.default_rng(1).integers(99, size=shape)
    expected = np.sort(table)
    ordering.sort_rows(table)
    np.testing.assert_array_equal(table, expected)


@pytest.mark.parametrize("size", [*range(1, 20), 1000, 1024])
def test_last_at_or_below_is_searchsorted(size):
    rng = np.random.default_rng(size)
    rising, keys = np.sort(rng.integers(size + 1, size=size)) * 1.0, rng.integers(-2, 2 * size + 4, (35, 3)).T / 2
    np.testing.assert_array_equal(ordering.last_at_or_below(rising, keys), np.searchsorted(rising, keys, "right") - 1)
    assert ordering.last_at_or_below(rising, np.array([np.nan, -np.inf, np.inf])).tolist() == [-1, -1, size - 1]
