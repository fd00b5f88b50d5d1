"""Ids and scores given as 0-d tensors, 0-d arrays and other objects that wrap one value."""

from enum import Enum

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import f1_score

import statkern as stk
from statkern._core.errors import InputTypeError
from statkern._core.ids import encode_ids


class Tensor:
    """Like `torch.Tensor`, it is hashed by identity and compared by value."""

    def __init__(self, value):
        self._array = np.asarray(value)
        self.ndim, self.shape = self._array.ndim, self._array.shape

    def __hash__(self):
        return id(self)

    def __eq__(self, other):
        return Tensor(self._array == getattr(other, "_array", other))

    def __bool__(self):
        return bool(self._array)

    def __float__(self):
        return float(self._array)

    def __int__(self):
        return int(self._array)

    def __len__(self):
        return len(self._array)

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self._array, dtype)

    def item(self):
        return self._array.item()


class GradientTensor(Tensor):
    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")


class Record:
    def __init__(self, value):
        self.value = value


class ComparableRecord(Record):
    __hash__ = object.__hash__

    def __eq__(self, other):
        return self.value == other.value


WRAPPERS = [Tensor, GradientTensor, np.array, pa.scalar]
NUMBERS = np.random.default_rng(0).integers(8, size=80).tolist()
A, B = np.random.default_rng(1).normal(size=(2, 80))


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("container", [list, tuple, lambda items: pd.Series(np.fromiter(items, object))])
def test_encode_ids_compares_wrapped_scalars_by_value(wrap, container):
    codes, labels = encode_ids(container(wrap(2**60 + number) for number in NUMBERS), "cluster")
    assert_array_equal(codes, pd.factorize(np.array(NUMBERS))[0])
    assert labels[codes].tolist() == [2**60 + number for number in NUMBERS]


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_encode_ids_compares_tuples_of_wrapped_scalars_by_value(wrap):
    ids = [("site", (wrap(number % 2), frozenset([Tensor(number // 2)]))) for number in NUMBERS]
    assert_array_equal(encode_ids(ids, "cluster").codes, pd.factorize(np.array(NUMBERS))[0])


def test_encode_ids_with_wrapped_missing_values():
    ids = [Tensor(1), Tensor(np.nan), 1, pa.scalar(None, pa.int64()), np.ma.masked, np.array(2)]
    assert encode_ids(ids, "cluster").codes.tolist() == [0, -1, 0, -1, -1, 1]


def test_encode_ids_with_nan_in_tuples():
    assert encode_ids([(1, float("nan")), (2, 0.5), (1, float("nan"))], "cluster").codes.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "ids",
    [
        [Record(number) for number in NUMBERS],
        [(0, Record(number)) for number in NUMBERS],
        [ComparableRecord(number) for number in NUMBERS] * 2,
        [Tensor([number, 0]) for number in NUMBERS] * 2,
    ],
)
def test_encode_ids_rejects_objects_hashed_by_identity(ids):
    with pytest.raises(InputTypeError, match=r"cluster\[0\] .* hashed by identity") as caught:
        encode_ids(ids, "cluster")
    assert caught.value.parameter == "cluster"


def test_encode_ids_accepts_shared_instances_and_enum_members():
    for objects in [Record(number) for number in range(8)], list(Enum("Site", list("abcdefgh"))):
        codes = encode_ids([objects[number] for number in NUMBERS], "cluster").codes
        assert_array_equal(codes, pd.factorize(np.array(NUMBERS))[0])


@pytest.mark.parametrize("parameter", ["cluster", "strata"])
def test_bootstrap_with_tensor_ids(parameter):
    actual, expected = (stk.bootstrap(A, B, rng=0, **{parameter: ids}) for ids in (list(map(Tensor, NUMBERS)), NUMBERS))
    assert_array_equal(actual.bootstrap_distribution, expected.bootstrap_distribution)


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_paired_t_with_wrapped_scores(wrap):
    a, b = list(map(wrap, A)), list(map(wrap, B))
    assert_allclose(stk.paired_t(a, b).pvalue, stats.ttest_rel(A, B).pvalue, rtol=1e-12)
    result = stk.paired_t([None, *a[1:]], b, nan_policy="omit")
    assert_allclose(result.pvalue, stats.ttest_rel(A[1:], B[1:]).pvalue, rtol=1e-12)


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_f1_with_wrapped_labels(wrap):
    truth, predicted = np.where(A > 0, 300.0, -2.0), np.where(A + B > 0, 300.0, -2.0)
    options = {"pos_label": wrap(300), "labels": [wrap(-2), wrap(300)]}
    actual = stk.metrics.f1(list(map(wrap, truth)), list(map(wrap, predicted)), **options)
    assert_allclose(actual, f1_score(truth, predicted, pos_label=300))
