import pickle

import numpy as np
import pytest

import statkern as stk

SCORES = np.random.default_rng(0).normal(size=(9, 2))


@pytest.mark.parametrize("function", [stk.paired_t, stk.wilcoxon, stk.sign_test, stk.permutation_test, stk.bootstrap])
def test_results_are_frozen_throughout_and_after_pickling(function):
    result = function(SCORES)
    copy = pickle.loads(pickle.dumps(result, protocol=4))
    assert repr(copy) == repr(result)
    for each in result, copy:
        assert not any(array.flags.writeable for array in (each.pvalue, each.estimate, *each.confidence_interval))


def test_distributions_stay_frozen_after_pickling():
    assert not pickle.loads(pickle.dumps(stk.distributions.Beta([1, 2], 3), protocol=4)).alpha.flags.writeable
