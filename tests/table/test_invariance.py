"""Row order, column order, the names of identifiers and the container never change a result."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import statkern as stk

MODELS = ["old", "new", "third"]
FIELDS = ("n", "n_dropped", "gap", "ci_low", "ci_high", "pvalue", "pvalue_adjusted", "wins", "ties")
SCORE_TYPES = {
    "continuous": lambda rng, shape: rng.random(shape).round(6),
    "binary": lambda rng, shape: (rng.random(shape) < 0.6) * 1,
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
    "sparse": lambda rng, shape: rng.random(shape).round(4) * (rng.random(shape) < 0.3),
}


def write_file(extension, write):
    def convert(frame, directory):
        write(frame, path := directory / f"scores.{extension}")
        return path

    return convert


CONTAINERS = {
    "mapping": lambda frame, _: frame.to_dict("list"),
    "records": lambda frame, _: frame.to_dict("records"),
    "polars": lambda frame, _: pl.from_pandas(frame),
    "arrow": lambda frame, _: pa.Table.from_pandas(frame),
    "csv": write_file("csv", lambda frame, path: frame.to_csv(path)),
    "parquet": write_file("parquet", lambda frame, path: frame.to_parquet(path)),
    "xlsx": write_file("xlsx", lambda frame, path: frame.to_excel(path, index=False)),
    "jsonl": write_file("jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
    "read_table": lambda frame, directory: stk.read_table(CONTAINERS["csv"](frame, directory)),
}


def assert_same_result(actual, expected):
    assert {(row.model, row.baseline, row.metric) for row in actual.rows} == {
        (row.model, row.baseline, row.metric) for row in expected.rows
    }
    for row in expected.rows:
        other = actual[row.model, row.baseline, row.metric]
        assert (other.verdict, other.test, other.interval) == (row.verdict, row.test, row.interval)
        assert [getattr(other, name) or 0 for name in FIELDS] == pytest.approx(
            [getattr(row, name) or 0 for name in FIELDS], rel=1e-9, abs=1e-12
        )


def build_wide_table(rng, score_type):
    unit_count = int(rng.choice([7, 20, 45, 150]))
    table = pd.DataFrame(SCORE_TYPES[score_type](rng, (unit_count, 3)), columns=MODELS)
    return table.assign(user=[f"u{index}" for index in range(unit_count)])


def shuffle(table, rng):
    return table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])]


def rename_identifiers(table, rng, header="user"):
    labels = table[header].unique()
    pools = [
        [f"{index:03}" for index in range(200)],
        [f"1.{index}" for index in range(1, 201)],
        ["NA", "SD", "SE", "null", "None", "n", "-", "true", "max", *(f"é{index}" for index in range(200))],
        [str(2**70 + index) for index in range(200)],
    ]
    new_labels = rng.permutation(pools[rng.integers(len(pools))][: len(labels)])
    return table.assign(**{header: table[header].map(dict(zip(labels, new_labels.tolist(), strict=True)))})


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("score_type", SCORE_TYPES)
def test_compare_is_invariant(tmp_path, score_type, seed):
    rng = np.random.default_rng([seed, len(score_type)])
    wide = build_wide_table(rng, score_type).rename(columns={"user": "user_id"})
    options = {"baseline": "old", "n_resamples": 500}
    expected = stk.compare({name: wide[name].to_numpy() for name in MODELS}, **options)
    for table in (wide, wide.melt("user_id", var_name="model", value_name="score")):
        for convert in CONTAINERS.values():
            changed = shuffle(rename_identifiers(table, rng, "user_id"), rng)
            assert_same_result(stk.compare(convert(changed, tmp_path), **options), expected)
    renamed, paths = rename_identifiers(wide, rng, "user_id"), []
    for name in rng.permutation(MODELS):
        paths.append(tmp_path / f"{name}.csv")
        shuffle(renamed[["user_id", name]].rename(columns={name: "score"}), rng).to_csv(paths[-1])
    assert_same_result(stk.compare(paths, **options), expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("score_type", SCORE_TYPES)
@pytest.mark.parametrize(
    "options", [{"test": "permutation"}, {"test": "bootstrap"}, {"test": "bootstrap", "cluster": "passage_id"}], ids=str
)
def test_resampled_tests_are_invariant(options, score_type, seed):
    rng = np.random.default_rng(seed)
    wide = build_wide_table(rng, score_type)
    wide["passage_id"] = [f"p{index}" for index in rng.permutation(len(wide)) % (len(wide) // 2)]
    changed = shuffle(rename_identifiers(wide, rng, "passage_id"), rng)
    options = options | {"baseline": "old", "n_resamples": 500}
    assert_same_result(stk.compare(changed, **options), stk.compare(wide, **options))


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("label", ["Mean", "u99", None])
def test_a_mean_row_is_dropped_in_every_container(tmp_path, container, label):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.random((12, 3)).round(6), columns=MODELS).assign(user=list("abcdefghijkl"))
    table = pd.concat([wide, pd.DataFrame([{"user": label, **wide[MODELS].mean().round(6)}])], ignore_index=True)
    for changed in (table, shuffle(table, rng), table[MODELS]):
        result = stk.compare(CONTAINERS[container](changed.reset_index(drop=True), tmp_path), baseline="old")
        assert_same_result(result, stk.compare(wide))
        assert "Left out" in json.dumps(result.notes)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("is_text", [False, True])
def test_compare_predictions_is_invariant(tmp_path, container, is_text):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=80)
    predictions = {name: stk.sigmoid(rng.normal(skill * (y - 0.5))).round(2) for skill, name in enumerate(MODELS, 1)}
    options = {"baseline": "old", "n_resamples": 300, "metrics": ["accuracy", "f1", "average_precision", "brier"]}
    if is_text:
        classes = np.array(["EU", "NA"], object)
        y, predictions = classes[y], {name: classes[(p > 0.5) * 1] for name, p in predictions.items()}
        options |= {"metrics": ["accuracy", "f1"], "pos_label": "NA"}
    table = shuffle(pd.DataFrame({"id": np.arange(80), "label": y, **predictions}), rng)
    result = stk.compare_predictions("label", CONTAINERS[container](table, tmp_path), **options)
    assert_same_result(result, stk.compare_predictions(y, predictions, **options))
