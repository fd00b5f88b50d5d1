import numpy as np
import pytest

import statkern as stk

N = 80
_rng = np.random.default_rng(2)
Y = _rng.integers(0, 2, N)
OLD, NEW = ((1 / (1 + np.exp(-_rng.normal(skill * (2 * Y - 1))))).round(4) for skill in (0.5, 1.5))
CLASS = _rng.integers(0, 3, N)
GUESSES = {name: np.where(_rng.random(N) < skill, CLASS, (CLASS + 1) % 3) for name, skill in (("a", 0.6), ("b", 0.9))}
IDS = np.array([f"item{i}" for i in range(N)])


def numbers(report):
    return [[row[field] for field in ("model", "metric", "n", "gap", "ci_low", "pvalue")] for row in report["rows"]]


def expected(labels, predictions, **options):
    return numbers(stk.compare_predictions(labels, predictions, **options).to_dict())


def test_a_column_for_each_model(shell):
    shell.write("t.csv", ",id,y,old,empty,new", range(N), IDS, Y, OLD, ["NA"] * N, NEW)
    assert numbers(shell.json("predictions t.csv --label y")) == expected(Y, {"old": OLD, "new": NEW})


def test_options_reach_the_library(shell):
    shell.write("t.csv", "passage,y,old,new,age", np.arange(N) // 4, Y, OLD, NEW, range(N))
    report = shell.json("predictions t.csv --label Y --models old --baseline new --cluster passage --metrics brier")
    assert numbers(report) == expected(Y, {"new": NEW, "old": OLD}, metrics=["brier"], cluster=np.arange(N) // 4)


def test_classes_as_text(shell):
    names = np.array(["cat", "dog", "eel"])
    shell.write("t.csv", "file,truth,a,b", IDS, names[CLASS], *(names[guess] for guess in GUESSES.values()))
    assert numbers(shell.json("predictions t.csv --label truth")) == expected(CLASS, GUESSES)


def test_a_file_for_each_model_is_paired_by_position_and_confidence_is_no_model(shell):
    for name, guess in GUESSES.items():
        shell.write(f"{name}.csv", "y,guess,confidence", CLASS, guess, NEW)
    assert numbers(shell.json("predictions a.csv b.csv --label y")) == expected(CLASS, GUESSES)
    assert "give a file for each model" in shell.refusal("predictions a.csv --label y")
    shell.write("b.csv", "y,guess,confidence", (CLASS + 1) % 3, CLASS, NEW)
    assert "row 2 of a.csv, column 'y' is" in shell.refusal("predictions a.csv b.csv --label y")


def test_files_are_paired_by_id(shell):
    shell.write("old.csv", "id,y,p", IDS, Y, OLD)
    shell.write("new.csv", "id,y,p", IDS[:2:-1], Y[:2:-1], NEW[:2:-1])
    [row] = shell.json("predictions old.csv new.csv --label y --metrics brier")["rows"]
    assert (row["n"], row["n_dropped"]) == (N - 3, 3)
    assert row["gap"] == pytest.approx(np.mean(((NEW - Y) ** 2 - (OLD - Y) ** 2)[3:]))


def test_a_probability_for_each_class(shell):
    tables = {name: np.where(np.arange(3) == guess[:, None], 0.8, 0.1) for name, guess in GUESSES.items()}
    for name, table in tables.items():
        shell.write(f"{name}.csv", "y,p0,p1,p2", CLASS, *table.T)
    report = shell.json("predictions a.csv b.csv --label y --prediction p0,p1,p2")
    assert numbers(report) == expected(CLASS, tables)


def test_predictions_with_a_weight_column_asks_for_the_models(shell):
    shell.write("t.csv", "y,old,new,weight", Y, OLD, NEW, NEW[::-1])
    assert "'weight'" in shell.refusal("predictions t.csv --label y")
    assert numbers(shell.json("predictions t.csv --label y --models old,new")) == expected(Y, {"old": OLD, "new": NEW})


def test_a_total_row_stays_out(shell):
    shell.write("t.csv", "y,old,new", [*Y, "Total"], [*OLD, OLD.sum()], [*NEW, NEW.sum()])
    report = shell.json("predictions t.csv --label y --metrics brier")
    assert numbers(report) == expected(Y, {"old": OLD, "new": NEW}, metrics=["brier"])
    assert "Left out row 82 of t.csv" in report["notes"][0]


@pytest.mark.parametrize("cell", ["-0.01", "0.4?", "inf"])
def test_a_bad_cell_is_named_by_row_and_column(shell, cell):
    shell.write("t.csv", "y,old,new", Y, OLD, [*NEW[:5], cell, *NEW[6:]])
    assert "row 7 of t.csv, column 'new'" in shell.refusal("predictions t.csv --label y --metrics brier")
