import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import statkern as stk

families = st.lists(st.floats(0, 1) | st.floats(0, 0.02) | st.just(0.01), min_size=1, max_size=80).map(np.array)


@given(families)
def test_agree_with_their_definitions(p):
    holm = [min(1, max(q * np.count_nonzero(p >= q) for q in p[p <= value])) for value in p]
    np.testing.assert_allclose(stk.adjust_pvalues(p), holm)
    np.testing.assert_allclose(stk.adjust_pvalues(p, "bonferroni"), np.minimum(p * len(p), 1))
    for name in ("bh", "by"):
        expected = stats.false_discovery_control(p, method=name)
        np.testing.assert_allclose(stk.adjust_pvalues(p, f"fdr_{name}"), expected, atol=1e-300)


def test_shapes_and_missing_values():
    assert stk.adjust_pvalues([]).shape == (0,)
    assert stk.adjust_pvalues(0.3) == 0.3
    adjusted = stk.adjust_pvalues([[0.01, None], [0.04, 0.5]], nan_policy="omit")
    np.testing.assert_allclose(adjusted, [[0.03, np.nan], [0.08, 0.5]])


def test_bad_input():
    for arguments, message in [
        (([0.1, 1.7],), r"\[1\] is 1.7"),
        (([0.1, np.nan],), "missing"),
        ((0.1, "bh"), "fdr_bh"),
    ]:
        with pytest.raises(ValueError, match=message):
            stk.adjust_pvalues(*arguments)
