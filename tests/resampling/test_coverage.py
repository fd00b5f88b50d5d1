"""The default interval keeps its promises, by simulation. 6,000 samples measure 95% to within 0.3 points."""

import pytest
from bootstrap_coverage import CASES, simulate


def cells(*starts):
    return [(name, n) for name, (_, sizes) in CASES.items() if name.startswith(starts) for n in sizes]


@pytest.mark.parametrize(
    ("name", "n"), cells("mean, normal", "mean, 0/1", "paired", "two arms", "mean, 5", "mean, one")
)
def test_means_cover(name, n):
    assert simulate(name, n, ["auto"], 6000, 1000)["auto"][0] >= 0.93


@pytest.mark.parametrize(("name", "n"), cells("median", "gap of", "0.9", "20%", "lift"))
def test_other_statistics_cover(name, n):
    assert simulate(name, n, ["auto"], 1000, 400)["auto"][0] >= 0.93


@pytest.mark.parametrize(("name", "n"), cells("mean, log-normal", "mean, 85%", "mean, 90%"))
def test_lopsided_data_is_covered_as_well_as_by_t(name, n):
    found = simulate(name, n, ["auto", "t"], 6000, 1000)
    assert found["auto"][0] >= max(found["t"][0] - 0.015, 0.9 if n >= 30 else 0)


def test_width_on_normal_data():
    found = simulate("mean, normal", 100, ["auto", "t"], 2000, 10_000)
    assert found["auto"][1] <= 1.03 * found["t"][1]
