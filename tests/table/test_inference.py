"""Roles are inferred only where the data confirm them, and nothing is dropped for its name alone."""

import decimal
import pickle
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier

import statkern as stk

RNG = np.random.default_rng(3)
N = 24
USERS = [f"u{index}" for index in range(N)]
OLD = RNG.random(N).round(4)
NEW = (OLD * 0.9 + RNG.random(N) / 8).round(4)
WIDE = pd.DataFrame({"user": USERS, "old": OLD, "new": NEW})
BINARY = WIDE.assign(old=(OLD > 0.5) * 1, new=(NEW > 0.4) * 1)
PVALUE = stats.ttest_rel(NEW, OLD).pvalue


def compute_pvalue(data, **options):
    [row] = stk.compare(data, test="paired_t", **options).rows
    assert row.n == N
    return row.pvalue


def append_row(table, **cells):
    return pd.concat([table, pd.DataFrame([cells])], ignore_index=True)


@pytest.mark.parametrize("label", ["SD", "SE", "Total", "mean", "ALL", "max", "NA", "Sum"])
@pytest.mark.parametrize("position", [0, 5])
def test_a_unit_named_like_a_summary_is_kept(label, position):
    table = WIDE.replace({USERS[position]: label})
    assert compute_pvalue(table) == pytest.approx(PVALUE)
    assert compute_pvalue(append_row(table, user="Average", old=OLD.mean(), new=NEW.mean())) == pytest.approx(PVALUE)


@pytest.mark.parametrize("decimals", [2, 3, 12])
def test_a_summary_block_is_dropped_within_its_printed_digits(decimals):
    summary = WIDE[["old", "new"]].agg(["sum", "mean", "std", "sem", "median", "min", "count"]).round(decimals)
    assert compute_pvalue(pd.concat([WIDE, summary.reset_index(names="user")])) == pytest.approx(PVALUE)


def test_the_subtotals_of_groups_are_dropped():
    table = WIDE.assign(region=["north", "south", "east"] * 8)
    subtotals = table.groupby("region", as_index=False)[["old", "new"]].sum().assign(user="Total")
    table = append_row(pd.concat([table, subtotals]), user="Total", old=OLD.sum(), new=NEW.sum())
    assert compute_pvalue(table) == pytest.approx(PVALUE)


@pytest.mark.parametrize(
    "cells",
    [
        {"user": "Total", "old": OLD[1:].sum(), "new": NEW[1:].sum()},
        {"user": "Weighted avg", "old": OLD.mean() + 0.01, "new": NEW.mean() + 0.02},
    ],
)
def test_an_outdated_or_weighted_summary_raises(cells):
    with pytest.raises(stk.InputError, match=r"row 24 is labelled .* remove the row"):
        stk.compare(append_row(WIDE, **cells))


@pytest.mark.parametrize("unit_count", [5, 7, 19, 101])
def test_the_middle_of_evenly_spaced_scores_is_no_summary(unit_count):
    scores = np.linspace(0.1, 0.9, unit_count)
    assert stk.compare({"a": scores, "b": 1.1 * scores})["b"].n == unit_count


def test_random_tables_lose_no_unit():
    rng = np.random.default_rng(0)
    for _ in range(1500):
        unit_count, denominator = rng.integers(4, 12), rng.choice([1, 3, 7, 30, 100])
        scores = rng.binomial(denominator * 2, 0.3, (2, unit_count)) / denominator
        assert stk.compare(dict(zip("ab", scores, strict=True)), test="paired_t")["b"].n == unit_count


@pytest.mark.parametrize("header", ["hnsw_index", "item", "lr", "dropout", "policy"])
def test_a_model_with_an_ambiguous_name_is_kept(header):
    assert stk.compare(WIDE.assign(**{header: RNG.random(N)})).models == ("old", "new", header)


@pytest.mark.parametrize(
    ("table", "header"),
    [
        (WIDE.assign(amount=RNG.lognormal(4, 1, N)), "amount"),
        (WIDE.assign(age=RNG.integers(20, 30, N)), "age"),
        (WIDE.assign(is_new=np.arange(N) % 2), "is_new"),
        (WIDE.assign(third=100 * NEW), "third"),
        (WIDE.assign(sample_weight=RNG.random(N)), "sample_weight"),
        (WIDE.assign(learning_rate=RNG.random(N)), "learning_rate"),
        (WIDE.assign(lr=[1e-3, 1e-4] * 12), "lr"),
        (WIDE.assign(latency=RNG.random(N)), "latency"),
        (WIDE.assign(new_std=RNG.random(N)), "new_std"),
        (BINARY.assign(is_new=np.arange(N) % 2 == 0), "is_new"),
        (BINARY.assign(hnsw_index=np.arange(N) % 2), "hnsw_index"),
        (BINARY.assign(difficulty=np.arange(N) % 5 + 1), "difficulty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wide_table_with_another_quantity_asks_for_the_models(table, header):
    for data in (table, table.to_dict("list")):
        with pytest.raises(stk.InputError, match=f"'{header}' is a model") as raised:
            stk.compare(data)
        assert raised.value.parameter == "models"
        assert stk.compare(data, models=["old", "new"]).models == ("old", "new")


def test_the_keys_of_a_mapping_without_identifiers_are_models():
    assert stk.compare({"mae": OLD, "slow": 500 * NEW, "flag": OLD > 0.5}).models == ("mae", "slow", "flag")


@pytest.mark.parametrize("header", ["Step", "epoch", "global_step"])
def test_training_steps_are_units_only_if_named(header):
    table = WIDE.assign(user=100 * np.arange(N)).rename(columns={"user": header})
    with pytest.raises(stk.InputError, match="training step"):
        stk.compare(table)
    assert compute_pvalue(table, unit=header) == pytest.approx(PVALUE)


def build_tables(old_keys, new_keys):
    return {"old": pd.DataFrame({**old_keys, "ndcg": OLD}), "new": pd.DataFrame({**new_keys, "ndcg": NEW})[::-1]}


@pytest.mark.parametrize(
    "tables",
    [
        build_tables({"user": USERS}, {"user_id": USERS}),
        build_tables({"qid": np.arange(N)}, {"Topic": np.arange(N).astype(str)}),
        build_tables({"section": np.arange(N) / 8}, {"section": np.arange(N) / 8}),
        build_tables({"user": np.arange(N)}, {"user": np.arange(N, dtype=float)}),
        build_tables({}, {}),
    ],
)
def test_tables_are_paired_by_their_identifiers(tables):
    assert compute_pvalue(tables) == pytest.approx(PVALUE)


@pytest.mark.parametrize(
    "tables",
    [
        build_tables({"user": USERS}, {}),
        build_tables({"user": USERS}, {"user_id": [f"x{user}" for user in USERS]}),
        build_tables({"user": USERS}, {"user": [f"x{user}" for user in USERS]}),
        build_tables({"k": 7 * np.arange(N)}, {"k": 7 * np.arange(N) + 1000}),
    ],
)
def test_tables_with_a_possible_identifier_are_not_paired_by_position(tables):
    with pytest.raises(stk.InputError, match="unit='row'"):
        stk.compare(tables, score="ndcg")
    assert compute_pvalue(tables, score="ndcg", unit="row") == pytest.approx(stats.ttest_rel(NEW[::-1], OLD).pvalue)


IDENTIFIERS = {
    "decimal": pa.array([decimal.Decimal(10**30 + index) for index in range(N)], pa.decimal128(38, 0)),
    "nanoseconds": pa.array(1_700_000_000 * 10**9 + np.arange(N), pa.timestamp("ns")),
    "durations": pa.array(np.arange(N), pa.duration("ns")),
    "uuid": pa.array([uuid.UUID(int=2**100 + index).bytes for index in range(N)], pa.uuid()),
    "uint64": pa.array(2**63 + np.arange(N, dtype=np.uint64)),
    "bytes": pa.array([bytes([255, index]) for index in range(N)]),
}


@pytest.mark.parametrize("convert", [lambda table: table, pa.Table.to_pandas, pl.from_arrow, pa.Table.to_pydict])
@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_distinct_identifiers_of_any_type_stay_distinct(kind, convert):
    users = pa.concat_arrays([IDENTIFIERS[kind]] * 2)
    table = pa.table({"user": users, "model": ["old"] * N + ["new"] * N, "ndcg": np.r_[OLD, NEW]})
    assert compute_pvalue(convert(table)) == pytest.approx(PVALUE)


def test_polars_int128_holds_identifiers_and_scores():
    table = pl.from_pandas(BINARY).with_columns(
        pl.col("old", "new").cast(pl.Int128), user=pl.Series([2**100 + index for index in range(N)], dtype=pl.Int128)
    )
    assert compute_pvalue(table) == compute_pvalue(BINARY)


def test_rank_models_accepts_a_column_named_dataset_split():
    assert stk.rank_models(WIDE.rename(columns={"user": "dataset_split"})).rows[0].n == N


def test_a_seed_in_a_compound_unit_is_rejected_by_rank_models_and_noted_by_compare():
    table = WIDE.assign(user=np.arange(N) // 3, seed=np.arange(N) % 3)
    with pytest.raises(stk.InputError, match="repeat='seed'"):
        stk.rank_models(table, unit=["user", "seed"])
    assert "repeat='seed'" in stk.compare(table, unit=["user", "seed"]).notes[0]


def test_numbers_that_name_models_are_text_and_counts_are_not_models():
    long = pd.DataFrame({"task": USERS * 2, "model": ["3.1"] * N + ["3.10"] * N, "accuracy": np.r_[OLD, NEW]})
    assert stk.compare(long).models == ("3.1", "3.10")
    table = long.drop(columns="model").assign(tool=["a"] * N + ["b"] * N, models=RNG.integers(2, 12, 2 * N))
    with pytest.raises(stk.InputError, match=r"model=\.\.\. with one of 'tool'"):
        stk.compare(table, score="accuracy")


X, Y = load_iris(return_X_y=True)


def test_compare_reads_cross_validate_with_indices_and_checks_the_splits():
    def validate(neighbor_count, seed):
        cv = KFold(5, shuffle=True, random_state=seed)
        return cross_validate(
            KNeighborsClassifier(neighbor_count), X, Y, cv=cv, return_indices=True, return_estimator=True
        )

    results = {"few": validate(3, 0), "many": validate(90, 0)}
    expected = stk.corrected_t(results["many"]["test_score"], results["few"]["test_score"], folds=5)
    assert stk.compare(results, folds=5)["many"].pvalue == pytest.approx(expected.pvalue)
    with pytest.raises(stk.InputError, match="different splits"):
        stk.compare(results | {"many": validate(90, 1)}, folds=5)


def test_compare_reads_cv_results(tmp_path):
    def search(cv):
        return GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3, 90]}, cv=cv).fit(X, Y).cv_results_

    results = search(5)
    few, many = np.array([results[f"split{index}_test_score"] for index in range(5)]).T
    pd.DataFrame(results).to_csv(tmp_path / "cv.csv")
    for data in (results, pd.DataFrame(results), tmp_path / "cv.csv"):
        row = stk.compare(data)["{'n_neighbors': 90}"]
        assert (row.n, row.pvalue) == (5, pytest.approx(stk.corrected_t(many, few, folds=5).pvalue))
    repeated = search(RepeatedKFold(n_splits=4, n_repeats=3, random_state=0))
    with pytest.raises(stk.InputError, match="folds="):
        stk.compare(repeated)
    assert stk.compare(repeated, folds=4).rows[0].n == 12


LABELS = np.arange(N) % 2
PROBABILITIES = WIDE.assign(label=LABELS)
TARGETS = WIDE.assign(label=50 + 40 * OLD, old=50 + 40 * NEW, new=51 + 40 * OLD[::-1])
CLASSES = pd.DataFrame({"label": list("ABC") * 8, "old": list("ABB") * 8, "new": list("abcabd") * 4})


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PROBABILITIES.assign(amount=RNG.lognormal(4, 1, N)), {"metrics": "roc_auc"}, "'amount' is a model"),
        (PROBABILITIES.assign(is_new=np.arange(N) // 12), {}, "'is_new' is a model"),
        (PROBABILITIES.assign(weight=RNG.random(N)), {}, "'weight' is a model"),
        (TARGETS.assign(blur=LABELS), {}, "'blur' is a model"),
        (CLASSES, {}, r"predictions\['new'\] has 'a'"),
        (CLASSES.assign(new=CLASSES.label), {"pos_label": 99}, "applies to two classes"),
        (PROBABILITIES, {"pos_label": 99, "metrics": "accuracy"}, "not one of the classes"),
        (PROBABILITIES, {"average": "macro", "metrics": "brier"}, "average has no effect"),
        (PROBABILITIES, {"threshold": 0.3, "metrics": "roc_auc"}, "threshold has no effect"),
        (TARGETS, {"pos_label": 1}, "pos_label has no effect"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compare_predictions_raises_for_ambiguous_columns_and_unused_options(table, options, message):
    with pytest.raises(stk.InputError, match=message):
        stk.compare_predictions("label", table, **options)


def test_a_metric_function_gets_integer_labels_from_a_table():
    def true_class_rate(y_true, predictions):
        return np.eye(2)[y_true, predictions].mean()

    table = pd.DataFrame({"old": (OLD > 0.5) * 1, "new": LABELS})
    assert stk.compare_predictions(LABELS, table, metrics=true_class_rate, n_resamples=200)["new"].model_score == 1


def test_input_error_has_fields_and_survives_pickling():
    with pytest.raises(TypeError) as raised:
        stk.compare(WIDE.assign(new=[*NEW[:-1], "oops"]))
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert isinstance(error, stk.InputError)
        assert (error.location, error.remedy) == ("row 23, column 'new'", "correct it or leave it empty")
        assert str(error) == f"{error.location} {error.cause}; {error.remedy}"


def test_duplicate_error_names_a_unit_that_the_models_share():
    system, task, fold = np.indices((3, 6, 2)).reshape(3, -1)
    table = {
        "system": [f"system {index}" for index in system],
        "started": [f"2026-01-01T10:{index // 2:02}" for index in range(1, 37)],
        "task": [f"task {index}" for index in task],
        "fold": fold,
        "auc": np.random.default_rng(0).random(36),
    }
    with pytest.raises(stk.InputError, match=r"both with task 'task 0'.*pass repeat='fold'"):
        stk.rank_models(table)
