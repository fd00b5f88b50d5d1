import numpy as np
from numpy.testing import assert_array_equal

from statkern import calibration, metrics

Y, P = [0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9]


def legend(ax):
    ax.figure.canvas.draw()
    return [text.get_text().strip() for text in ax.get_legend().get_texts()]


def test_two_roc_curves_share_one_guide_and_names_stay_text():
    curve = metrics.roc_curve(Y, P)
    ax = curve.plot(curve.plot(label="_old"), label=r"$\bad{$")
    assert legend(ax) == ["Chance", "_old: AUC 0.750", r"\$\bad{\$: AUC 0.750"]
    assert_array_equal(ax.lines[1].get_xydata().T, curve[:2])


def test_precision_recall_shows_the_average_precision():
    assert legend(metrics.precision_recall_curve(Y, P).plot()) == ["Chance: 0.5", "average precision 0.833"]


def test_reliability_diagram_shows_the_table():
    table = calibration.reliability(Y, P, n_bins=2)
    ax = table.plot()
    assert f"ECE {table.ece:.3f}" in legend(ax)[1]
    assert_array_equal(ax.lines[1].get_xydata().T, [table.predicted, table.observed])
    assert_array_equal(np.array(ax.collections[0].get_segments())[:, :, 1].T, table.confidence_interval)
