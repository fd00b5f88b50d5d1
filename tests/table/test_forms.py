"""The other forms in which people hold scores, and the mistakes that go with them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import statkern as stk

RNG = np.random.default_rng(0)
WIDE = pd.DataFrame(RNG.random((12, 3)), pd.Index([f"u{i}" for i in range(12)], name="user"), list("ABC"))
LONG = WIDE.reset_index().melt("user", var_name="model", value_name="rmse").assign(hits=RNG.random(36))
PIVOT = LONG.pivot(index="user", columns="model")
OWN = {name: rows.sample(frac=1, random_state=ord(name)) for name, rows in LONG.groupby("model")}
BARE = {name: pd.DataFrame({"rmse": WIDE[name].to_numpy(), "hits": 0.5}) for name in "ABC"}
FORMS = {
    "lazy": pl.from_pandas(LONG).lazy(),
    "records": LONG.to_dict("records"),
    "structured array": LONG.to_records(index=False),
    "columns": LONG.to_dict("list"),
    "columns of Series in two orders": {**LONG, "rmse": LONG.rmse[::-1]},
    "wide columns with number ids": {"seed": range(12), **WIDE.to_dict("list")},
    "a Series": LONG.set_index(["model", "user"]).rmse,
    "metric over model": PIVOT,
    "model over metric": PIVOT.swaplevel(axis=1),
    "two levels, index reset": PIVOT.reset_index(),
    "two named levels": PIVOT.rename_axis(columns=["metric", "model"]),
    "two unnamed levels": pd.concat(BARE, axis=1),
    "an unnamed index of two levels": pd.concat(BARE),
    "a row for each model": LONG.pivot(index="model", columns="user", values="rmse"),
    "a table for each model": OWN,
    "a Polars table for each model": {name: pl.from_pandas(rows) for name, rows in OWN.items()},
    "metrics by unit for each model": {name: rows.set_index("user").to_dict("index") for name, rows in OWN.items()},
    "Series with a total": {name: pd.concat([WIDE[name], WIDE[name].describe()]) for name in "ABC"},
    "keyed scores with a total": {name: {**WIDE[name], "all": WIDE[name].mean()} for name in "ABC"},
    "a table without ids for each model": BARE | {"B": BARE["B"][::-1]},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_scipys_answer(form):
    result = stk.compare(FORMS[form], score="rmse")
    assert (result.models, result.higher_is_better) == (("A", "B", "C"), {"rmse": False})
    assert [row.pvalue for row in result.rows] == pytest.approx([stats.ttest_rel(WIDE[m], WIDE.A).pvalue for m in "BC"])


def test_a_papers_table_has_a_row_for_each_model():
    table = pl.from_pandas(WIDE.T.assign(Average=WIDE.mean()).reset_index(names="Method"))
    assert stk.rank_models(table, model="Method").mean_ranks == pytest.approx(
        dict(WIDE.rank(axis=1, ascending=False).mean())
    )
    with pytest.raises(ValueError, match="pass model='Method'"):
        stk.rank_models(table)


def test_aggregated_columns_are_metrics():
    table = LONG.groupby(["user", "model"]).agg({"hits": ["mean", "max"]})
    for form in (table, table.reset_index()):
        assert stk.compare(form, score="hits mean")["B"].gap == pytest.approx((PIVOT.hits.B - PIVOT.hits.A).mean())


def test_equal_differences_in_a_tiny_sample_could_never_pass():
    assert any("too small" in note for note in stk.compare({"a": [1, 2, 3, 4], "b": [2, 3, 4, 5]}).notes)


def test_a_series_of_clusters_is_paired_with_a_frame_by_label():
    cluster = pd.Series(np.arange(12) // 3, WIDE.index)
    means = WIDE.groupby(cluster).mean()
    row = stk.compare(WIDE, cluster=cluster.sample(frac=1, random_state=0))["B"]
    assert row.pvalue == pytest.approx(stats.ttest_rel(means.B, means.A).pvalue)


VALIDATED = {name: {"fit_time": RNG.random(12), "test_score": WIDE[name].to_numpy()} for name in "AB"}
FOLDS = LONG.drop(columns=["user", "hits"]).assign(rep=np.arange(36) // 4 % 3, fold=np.arange(36) % 4)


@pytest.mark.parametrize(
    ("data", "options"), [(VALIDATED, {}), (FOLDS, {}), (FOLDS, {"repeat": "rep"}), (FOLDS, {"repeat": "fold"})]
)
def test_cross_validation_scores(data, options):
    gaps = WIDE.B - WIDE.A
    statistic = gaps.mean() / np.sqrt(gaps.var() * (1 / 12 + 1 / 3))
    assert stk.compare(data, folds=4, **options)["B"].pvalue == pytest.approx(2 * stats.t.sf(abs(statistic), 11))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_models_named_by_numbers(dtype):
    table = LONG.assign(model=np.repeat([0.1, 1.0, 10.0], 12).astype(dtype))
    result = stk.compare(table, score="rmse", model="model", baseline=1.0)
    assert result[10.0].gap == pytest.approx((WIDE.C - WIDE.B).mean())
    assert result[0.1].baseline == "1"


def test_a_column_called_model_beside_a_baseline_holds_scores():
    right = (WIDE > 0.5).astype(int).set_axis(["baseline", "model", "agent"], axis=1)
    assert stk.compare(right).models == ("baseline", "model", "agent")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (VALIDATED, {}, "look like cross-validation folds"),
        (WIDE.set_axis([f"Fold {i}" for i in range(12)]), {}, "look like cross-validation folds"),
        (FOLDS, {"unit": "rep", "repeat": "fold"}, "repeat one cross-validation"),
        (FOLDS, {"folds": 12}, "'fold' has 4 values"),
        (FOLDS.rename(columns={"rep": "dataset"}), {"folds": 4, "repeat": "fold"}, "units are not folds"),
        (-WIDE, {"folds": 4, "score": "rmse"}, "always negative"),
        (LONG.groupby("model").mean(numeric_only=True), {"model": "model"}, "one value of 'rmse' for each model"),
        (LONG.drop(columns="hits").assign(model=LONG.model.drop_duplicates()), {}, "row 1, column 'model' is empty"),
        (PIVOT, {}, "score=... with one or several of 'rmse' and 'hits'"),
        (pd.concat(BARE, axis=1), {}, "several levels of headers"),
        (BARE | {"B": BARE["B"][1:]}, {"score": "rmse"}, "has 11"),
        ({"A": {"acc": 0.8, "F1": 0.7}, "B": {"acc": 0.9, "F1": 0.8}}, {}, "look like metrics"),
    ],
)
def test_mistakes_are_refused(data, options, message):
    with pytest.raises(ValueError, match=message):
        stk.compare(data, **options)
