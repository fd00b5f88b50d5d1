"""What a table means: long or wide, inferred columns, totals, spellings and bad cells."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statkern as stk

RNG = np.random.default_rng(0)
WIDE = pd.DataFrame({"user": [f"u{i}" for i in range(12)], **{name: RNG.random(12).round(4) for name in "ABC"}})
LONG = WIDE.melt("user", var_name="model", value_name="ndcg")
COLUMNS = {"score": "ndcg", "model": "model", "unit": "user"}
LIBRARIES = [lambda frame: frame, pl.from_pandas, lambda frame: pa.Table.from_pandas(frame, preserve_index=False)]


def essence(result):
    return [(row.model, row.baseline, row.n, round(row.gap, 12), round(row.pvalue, 9)) for row in result.rows]


CLEAN = essence(stk.compare({name: WIDE[name].to_numpy() for name in "ABC"}))


def with_row(frame, **cells):
    return pd.concat([frame, pd.DataFrame([cells])], ignore_index=True)


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("frame", "options"), [(LONG, COLUMNS), (LONG, {}), (WIDE, {}), (WIDE, {"unit": "user"})])
def test_every_library_and_shape_agrees(library, frame, options):
    result = stk.compare(library(frame), **options)
    assert essence(result) == CLEAN
    assert result.protocol.units == "users"
    assert result.unit_scores[0].units == tuple(WIDE["user"])


SAME_TABLE = {
    "headers in another case, padded": LONG.set_axis([" USER", "Model ", " Ndcg "], axis=1),
    "categories": LONG.astype({"user": "category", "model": "category"}),
    "objects": LONG.astype(object),
    "nullable types": LONG.convert_dtypes(),
    "ids in the index": LONG.set_index(["user", "model"]),
    "long, with an index column": LONG.reset_index(),
    "long, with an unnamed counter": LONG.assign(**{"Unnamed: 0": range(36)}),
    "long, with a constant column": LONG.assign(dataset="movies"),
    "long, with a blank row": with_row(LONG, user=None),
    "long, with unknown headers": LONG.set_axis(["user", "contender", "ndcg"], axis=1),
    "long, with numbers for ids": LONG.assign(user=np.tile(range(12), 3)).rename(columns={"user": "q"}),
    "wide, with the true label": WIDE.assign(label=[0, 1] * 6),
    "long, with lists": LONG.assign(tags=[[1]] * 36),
    "wide, with no ids": WIDE[["A", "B", "C"]],
    "wide, with ids in the index": WIDE.set_index("user"),
    "wide, with an unnamed index": WIDE.set_index("user").rename_axis(None),
    "wide, with an index column": WIDE.reset_index(),
    "wide, with a counter under any name": WIDE.assign(user=range(401, 413)).rename(columns={"user": "Thema"}),
    "wide, with scattered ids": WIDE.assign(user=np.arange(12) ** 3 + 50).rename(columns={"user": "Kunde"}),
    "wide, with an empty column": WIDE.assign(blank=np.nan),
}


@pytest.mark.parametrize("case", SAME_TABLE)
def test_harmless_variations_give_the_clean_result(case):
    assert essence(stk.compare(SAME_TABLE[case])) == CLEAN


def test_named_columns_match_in_any_case():
    assert essence(stk.compare(SAME_TABLE["headers in another case, padded"], **COLUMNS)) == CLEAN


def test_a_mapping_of_columns_is_a_table():
    assert essence(stk.compare(LONG.to_dict("list"), **COLUMNS)) == CLEAN


@given(st.permutations(range(36)), st.sampled_from(LIBRARIES))
def test_row_order_does_not_matter(order, library):
    assert essence(stk.compare(library(LONG.iloc[order]), models=["A", "B", "C"], **COLUMNS)) == CLEAN


MEANS, SUMS = WIDE[["A", "B", "C"]].mean().round(4), WIDE[["A", "B", "C"]].sum()
TOTALS = {
    "Total": with_row(WIDE, user="Total", **SUMS),
    "mean, in the middle": with_row(WIDE, user=" mean", **MEANS).iloc[[*range(5), 12, *range(5, 12)]],
    "mean and max": with_row(with_row(WIDE, user="Mean", **MEANS), user="max", **WIDE[["A", "B", "C"]].max()),
    "among number ids": with_row(WIDE.assign(user=range(12)), user="Avg.", **MEANS),
    "an unknown word": with_row(WIDE, user="Moyenne", **MEANS),
    "no label, mean": with_row(WIDE[["A", "B", "C"]], **MEANS),
    "no label, sum": with_row(WIDE[["A", "B", "C"]], **SUMS),
    "a column": WIDE.assign(Average=WIDE[["A", "B", "C"]].mean(axis=1)),
    "a column of gaps": WIDE.assign(delta=WIDE.C - WIDE.A),
    "long, for each model": pd.concat(
        [LONG, pd.DataFrame({"user": "all", "model": MEANS.index, "ndcg": MEANS.values})]
    ),
    "long, in the unit column": with_row(LONG, user="TOTAL", ndcg=LONG.ndcg.sum()),
    "long, in the model column": with_row(LONG, model="Grand total", ndcg=LONG.ndcg.sum()),
}


@pytest.mark.parametrize("case", TOTALS)
def test_totals_are_left_out_with_a_note(case):
    result = stk.compare(TOTALS[case])
    assert essence(result) == CLEAN
    assert any("eft out" in note for note in result.notes)


def test_a_model_called_mean_is_a_model():
    assert stk.compare(LONG.replace({"model": {"A": "mean"}})).models == ("mean", "B", "C")
    assert stk.compare(WIDE.rename(columns={"A": "delta"})).models == ("delta", "B", "C")
    assert stk.compare(WIDE.rename(columns={"A": "mean"})).models == ("mean", "B", "C")


def test_whole_number_scores_are_models():
    table = pd.DataFrame({"A": [1, 2, 3, 4, 5], "B": [2, 4, 3, 5, 5], "C": [0, 1, 1, 0, 1]})
    assert stk.compare(table).models == ("A", "B", "C")


@pytest.mark.parametrize("ids", [np.arange(12), np.arange(12) * 7 + 3])
@pytest.mark.parametrize("top", [1, 5])
def test_ids_beside_whole_number_scores_are_no_model(ids, top):
    assert stk.compare((WIDE[["A", "B"]] * top).round().assign(q=ids)).models == ("A", "B")


def test_fold_numbers_may_recur_once_folds_is_given():
    table = WIDE.assign(user=np.arange(12) % 4).rename(columns={"user": "fold"})
    assert stk.compare(table, folds=4)["B"].pvalue == pytest.approx(stk.corrected_t(WIDE.B, WIDE.A, folds=4).pvalue)


def test_ids_that_only_contain_a_totals_word_are_kept():
    ids = ["small", "sum_1", "allen", "meaning", "3sum", "std::map", "total recall", "max", "n", "avg7", "ball", "x"]
    assert essence(stk.compare(WIDE.assign(user=ids))) == CLEAN


def test_a_column_of_metric_names_splits_the_scores():
    table = pd.concat([LONG.assign(metric="hits"), LONG.assign(metric="rmse")]).rename(columns={"ndcg": "value"})
    assert stk.compare(table).higher_is_better == {"hits": True, "rmse": False}
    assert essence(stk.compare(table, score="rmse")) == CLEAN


def test_several_columns_can_name_a_unit():
    table = LONG.assign(shop=np.tile(np.arange(12) // 4, 3), user=np.tile(np.arange(12) % 4, 3))
    assert essence(stk.compare(table, score="ndcg", unit=["shop", "user"])) == CLEAN


def test_huge_integer_ids_stay_apart():
    ids = pd.array([*np.tile(2**60 + np.arange(12), 3), None], "Int64")
    table = with_row(LONG, model=None).assign(user=ids)
    for library in LIBRARIES:
        assert essence(stk.compare(library(table), **COLUMNS)) == CLEAN


def changed(frame, row, column, value):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return frame


SEEDS = pd.concat([LONG.assign(seed=1), LONG.assign(seed=2)], ignore_index=True)
RENAMED = LONG.replace({"model": {"A": "resnet"}})
REFUSED = [
    (changed(WIDE, 3, "B", "0.5x"), {}, "row 3, column 'B' is '0.5x', which is not a number"),
    (changed(LONG, 7, "ndcg", "oops"), {}, "row 7, column 'ndcg' is 'oops'"),
    (changed(LONG, 7, "ndcg", np.inf), {}, "row 7, column 'ndcg' is infinite"),
    (changed(LONG, 7, "user", None), {}, "row 7, column 'user' is empty"),
    (WIDE.assign(C=[f"0.{i} ± 0.1" for i in range(12)]), {}, "column 'C'"),
    (changed(RENAMED, 2, "model", "ResNet "), {}, "spelled two ways"),
    (changed(RENAMED, 2, "model", "ResNet"), {"models": ["resnet", "B"]}, "spelled two ways"),
    (changed(RENAMED, 2, "model", "resent"), {}, "spelled two ways"),
    (changed(RENAMED, 2, "model", "**resnet**"), {}, "spelled two ways"),
    (changed(SEEDS, 40, "model", "a"), {"repeat": "seed"}, "spelled two ways"),
    (pd.concat([LONG, LONG.iloc[[4]]]), {}, "row 4 and row 36 are duplicates"),
    (pd.concat([WIDE, WIDE.iloc[[4]]]).reset_index(drop=True).reset_index(), {}, "row 4 and row 12 are duplicates"),
    (SEEDS, COLUMNS, "repeat='seed'"),
    (SEEDS, {}, "repeat='seed'"),
    (LONG.assign(recall=0.5), {}, "score=... with one or several of 'ndcg' and 'recall'"),
    (LONG.set_axis(["x", "y", "z"], axis=1), {}, "which column names the models"),
    (LONG.drop(columns="user"), {}, "pass unit="),
    (LONG, {"score": "ndgc"}, "'ndgc' is not a column"),
    (LONG, {"baseline": "Z"}, "'Z', which is not a model"),
    (LONG, {"model": "user", "unit": "user"}, "two roles"),
    (LONG.iloc[:0], COLUMNS, "no rows"),
    (LONG.iloc[:12], COLUMNS, "at least two models"),
    (LONG.assign(user=range(36)), COLUMNS, "share none"),
    (WIDE.assign(size=[100, 200] * 6), {}, "'size' is a model: it holds integers"),
    (WIDE.set_axis(["user", "F1", "val_loss", "ndcg@10"], axis=1), {}, "metrics of one model"),
    (WIDE.set_axis(["user", "A", "A", "B"], axis=1), {}, "both named 'A'"),
    (WIDE.rename(columns={"user": "model"}), {}, "one row for each value of 'model'"),
    (pd.DataFrame(np.zeros((3, 1100))), {}, "at most 1,000 models"),
    (pd.DataFrame({"model": range(2000), "user": 1, "ndcg": 0.5}), COLUMNS, "at most 1,000 models"),
    (LONG.assign(passage=range(36)), {"cluster": "passage"}, "one cluster"),
]


@pytest.mark.parametrize(("table", "options", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_bad_tables_are_refused_with_the_cause(table, options, message):
    with pytest.raises(ValueError, match=message):
        stk.compare(table, **options)


def test_other_objects_are_refused():
    for data in (np.zeros((5, 2)), {1, 2}):
        with pytest.raises(TypeError, match="data must be a mapping"):
            stk.compare(data)


def test_the_table_is_not_changed():
    table = LONG.set_index("user")
    stk.compare(table)
    pd.testing.assert_frame_equal(table, LONG.set_index("user"))
