"""Estimators against scikit-learn's own cross-validation."""

import numpy as np
import pytest
from sklearn import clone, config_context
from sklearn import model_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import brier_score_loss, make_scorer, zero_one_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import statkern as stk

X, Y = make_classification(120, 5, random_state=0)
GROUPS = np.arange(120) // 6
MODELS = {"guess": DummyClassifier(), "bayes": GaussianNB()}


@pytest.mark.parametrize(
    ("cv", "groups", "share"),
    [
        (4, None, 1 / 4),
        (selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), None, 1 / 3),
        (selection.ShuffleSplit(6, test_size=0.4, random_state=0), None, 0.4),
        (selection.GroupKFold(5), GROUPS, 1 / 5),
    ],
)
def test_the_correction_comes_from_the_real_splits(cv, groups, share):
    row = stk.compare_estimators(MODELS, X, Y, cv=cv, groups=groups, scoring="roc_auc")["bayes"]
    guess, bayes = (
        selection.cross_val_score(m, X, Y, cv=cv, groups=groups, scoring="roc_auc") for m in MODELS.values()
    )
    assert (row.metric, row.model_score) == ("roc_auc", pytest.approx(bayes.mean()))
    assert row.pvalue == pytest.approx(stk.corrected_t(bayes, guess, test_fraction=share).pvalue)


def test_an_unseeded_splitter_still_gives_all_the_same_folds():
    twins = {"a": GaussianNB(), "b": GaussianNB()}
    assert stk.compare_estimators(twins, X, Y, cv=selection.KFold(4, shuffle=True))["b"].ties == 4


def test_scorers_are_higher_is_better():
    models = {"mean": DummyRegressor(), "ridge": Ridge()}
    result = stk.compare_estimators(models, X, X[:, 0], cv=5, scoring=["neg_mean_squared_error", "r2"])
    assert [row.verdict for row in result.rows] == ["better", "better"]


FORWARD = list(selection.TimeSeriesSplit(5, gap=2).split(X))


@pytest.mark.parametrize("cv", [selection.TimeSeriesSplit(5), [(119 - train, 119 - test) for train, test in FORWARD]])
def test_temporal_splits_get_a_verdict_only_with_a_test(cv):
    result = stk.compare_estimators(MODELS, X, Y, cv=cv)
    assert (result["bayes"].test, result["bayes"].wins, result["bayes"].verdict) == ("none", 5, "inconclusive")
    assert "follow time" in str(result)
    assert stk.compare_estimators(MODELS, X, Y, cv=cv, test="paired_t")["bayes"].verdict == "better"
    assert stk.compare_estimators(MODELS, X, Y, cv=cv, test="corrected_t")["bayes"].test == "corrected_t"


def test_compare_estimators_with_many_temporal_splits_allows_for_autocorrelation():
    row = stk.compare_estimators(MODELS, X, Y, cv=selection.TimeSeriesSplit(12, test_size=7))["bayes"]
    assert (row.test, row.df, row.verdict) == ("hac_t", 2, "better")


def test_a_cost_that_the_scorer_does_not_negate_is_refused():
    with pytest.raises(ValueError, match="named like a cost"):
        stk.compare_estimators(MODELS, X, Y, cv=3, scoring=make_scorer(zero_one_loss))
    scoring = {"loss": make_scorer(zero_one_loss, greater_is_better=False)}
    assert stk.compare_estimators(MODELS, X, Y, cv=3, scoring=scoring)["bayes"].verdict == "better"


def test_groups_choose_a_grouped_splitter():
    assert stk.compare_estimators(MODELS, X, Y, groups=GROUPS)["bayes"].n == 5


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (MODELS, {"cv": selection.KFold(3, shuffle=True, random_state=0), "groups": GROUPS}, "ignores groups"),
        (MODELS, {"test": "paired_t"}, "would ignore"),
        (MODELS, {"cv": selection.ShuffleSplit(1)}, "at least 2 splits"),
        (MODELS, {"baseline": "tree"}, "not a model"),
        (MODELS | {"ridge": Ridge()}, {}, "scoring="),
    ],
)
def test_bad_input(models, options, message):
    with pytest.raises(ValueError, match=message):
        stk.compare_estimators(models, X, Y, **options)


def make_search(cv, estimator):
    return selection.GridSearchCV(estimator, {"random_state": [0, 1]}, cv=cv)


INNER_CV = selection.GroupKFold(2)
# Each estimator, and whether its `fit` takes groups under metadata routing.
NESTED_ESTIMATORS = {
    "search": (selection.GridSearchCV(GaussianNB(), {"var_smoothing": [0.01, 0.1, 1]}, cv=INNER_CV), True),
    "pipeline": (make_pipeline(StandardScaler(), make_pipeline(make_search(INNER_CV, LogisticRegression()))), True),
    "selector": (make_pipeline(RFECV(LogisticRegression(), step=2, cv=INNER_CV), GaussianNB()), True),
    "calibration": (CalibratedClassifierCV(GaussianNB(), cv=INNER_CV), True),
    "two levels": (selection.GridSearchCV(CalibratedClassifierCV(GaussianNB(), cv=INNER_CV), {}, cv=INNER_CV), True),
    "ungrouped search": (make_search(selection.KFold(2), LogisticRegression()), False),
    "plain pipeline": (make_pipeline(StandardScaler(), GaussianNB()), False),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", NESTED_ESTIMATORS)
def test_compare_estimators_passes_training_groups_to_inner_splitters(name, routing):
    (estimator, takes_groups), cv, losses = NESTED_ESTIMATORS[name], selection.GroupKFold(3), []
    for train, test in cv.split(X, Y, GROUPS):
        with config_context(enable_metadata_routing=takes_groups):
            fitted = clone(estimator).fit(X[train], Y[train], **({"groups": GROUPS[train]} if takes_groups else {}))
            losses.append(brier_score_loss(Y[test], fitted.predict_proba(X[test])[:, 1]))
    with config_context(enable_metadata_routing=routing):
        models = {"guess": DummyClassifier(), name: estimator}
        result = stk.compare_estimators(models, X, Y, cv=cv, groups=GROUPS, scoring="neg_brier_score")
    assert result[name].model_score == pytest.approx(-np.mean(losses))


class GroupCheckingSplitter:
    """A splitter without a metadata request, for rows whose first feature is their group."""

    def get_n_splits(self, X=None, y=None, groups=None):
        return 2

    def split(self, X, y=None, groups=None):
        np.testing.assert_array_equal(groups, X[:, 0])
        return INNER_CV.split(X, y, groups)


def test_compare_estimators_passes_groups_to_classes_without_routing_support():
    plain = AdaBoostClassifier(n_estimators=2)
    models = {"plain": plain, "search": make_search(GroupCheckingSplitter(), plain)}
    result = stk.compare_estimators(models, np.c_[GROUPS, X], Y, cv=3, groups=GROUPS.tolist())
    assert result["search"].n == 3
