import json

import numpy as np
import pytest

import statkern as stk

N = 40
USERS = [f"u{i}" for i in range(N)]
_rng = np.random.default_rng(0)
A = _rng.random(N).round(4)
B = (A + _rng.normal(0.05, 0.05, N)).round(4)
C = (A + _rng.normal(0, 0.05, N)).round(4)
NUMBERS = ("model", "baseline", "n", "gap", "ci_low", "ci_high", "pvalue_adjusted", "wins", "verdict")


def numbers(report):
    return [[row[field] for field in NUMBERS] for row in report["rows"]]


@pytest.fixture
def files(shell):
    shell.write("wide.csv", "user,A,B,C", USERS, A, B, C)
    shell.write("long.csv", "User , MODEL,ndcg", USERS * 3, "A" * N + "B" * N + "C" * N, np.r_[A, B, C])
    shell.write("A.csv", "user,ndcg", USERS, A)
    shell.write("B.csv", "NDCG,user", B[::-1], USERS[::-1])
    shell.write("C.csv", "user,ndcg,model", USERS, C, ["c-v2"] * N)
    for name, scores in zip("ABC", (A, B, C), strict=True):
        shell.write(f"{name}/scores.txt", "\n".join(map(str, scores)))


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    "arguments",
    [
        "wide.csv",
        "wide.csv --models A,B --models C",
        "long.csv",
        "long.csv --score NDCG --model model --unit user",
        "A.csv B.csv C.csv",
        "A/scores.txt B/scores.txt C/scores.txt",
    ],
)
def test_every_layout_gives_the_library_s_numbers(shell, arguments):
    assert numbers(shell.json(f"compare {arguments}")) == numbers(stk.compare({"A": A, "B": B, "C": C}).to_dict())


@pytest.mark.usefixtures("files")
def test_options_reach_the_library(shell):
    options = {"baseline": "B", "test": "bootstrap", "adjust": "bonferroni", "confidence_level": 0.9, "rng": 3}
    expected = stk.compare({"A": A, "B": B, "C": C}, higher_is_better=False, n_resamples=2000, **options)
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    assert numbers(shell.json(f"compare wide.csv {flags} --lower-is-better --n-resamples 2e3")) == numbers(
        expected.to_dict()
    )


def test_each_metric_can_have_its_own_direction(shell):
    shell.write("t.csv", "user,model,hits,misses", USERS * 2, "A" * N + "B" * N, np.r_[A, B], np.r_[A, B])
    report = shell.json("compare t.csv --score hits,misses --direction misses=lower")
    assert [row["verdict"] for row in report["rows"]] == ["better", "worse"]


@pytest.mark.usefixtures("files")
def test_rank(shell):
    expected = stk.rank_models({"A": A, "B": B, "C": C}, posthoc="nemenyi")
    assert shell.json("rank long.csv --posthoc nemenyi")["mean_ranks"] == dict(expected.mean_ranks)


@pytest.mark.usefixtures("files")
def test_require_better_needs_every_verdict(shell):
    assert shell.run("compare long.csv --models A,B --baseline A --require-better").status == 0
    status, out, err = shell.run("compare long.csv --baseline A --require-better --format json")
    assert (status, len(json.loads(out)["rows"])) == (1, 2)
    assert "'C' against 'A'" in err


@pytest.mark.usefixtures("files")
def test_require_better_needs_a_stated_baseline_and_a_known_direction(shell):
    assert "needs --baseline" in shell.refusal("compare A.csv B.csv --require-better")
    assert "--higher-is-better" in shell.refusal("compare wide.csv --models A,B --baseline A --require-better")
    assert shell.run("compare wide.csv --models A,B --baseline A --require-better --higher-is-better").status == 0


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("count", "flags", "status"),
    [
        (N - 1, "", 1),
        (N - 1, "--nan-policy auto", 0),
        (N - 1, "--nan-policy raise", 2),
        (20, "", 2),
        (20, "--nan-policy omit", 0),
        (20, "--fill-value 0", 1),
    ],
)
def test_require_better_with_dropped_units_needs_a_stated_policy(shell, count, flags, status):
    shell.write("B.csv", "user,ndcg", USERS[:count], B[:count])
    assert shell.run(f"compare A.csv B.csv --baseline A --require-better {flags}").status == status


@pytest.mark.usefixtures("files")
def test_the_report_says_how_the_files_were_read(shell):
    assert "paired by position" in shell.json("compare A/scores.txt B/scores.txt")["reading"]
    shell.write("t.csv", "Results\n\nuser;A;B\na;0,5;0,6\nb;0,1;0,3\nc;0,2;0,25")
    reading = shell.json("compare t.csv")["reading"]
    assert "row 3" in reading
    assert "decimal marks" in reading


def test_a_total_row_and_an_index_column_stay_out(shell):
    shell.write("t.csv", ",topic,A,B", range(N + 1), [*range(100, 100 + N), "Mean"], [*A, A.mean()], [*B, B.mean()])
    report = shell.json("compare t.csv")
    assert numbers(report) == numbers(stk.compare({"A": A, "B": B}).to_dict())
    assert f"row {N + 2} of t.csv" in report["notes"][0]


def test_ids_under_an_unusual_name_are_not_paired_by_position(shell):
    shell.write("A.csv", "q,x", 7 * np.arange(N), A)
    shell.write("B.csv", "q,x", 7 * np.arange(N)[::-1], B[::-1])
    command = "compare A.csv B.csv --score x --higher-is-better"
    assert shell.json(command)["rows"][0]["wins"] == (B > A).sum()
    assert shell.json(f"{command} --unit row")["rows"][0]["wins"] == (B[::-1] > A).sum()


def test_trec_eval_runs_are_compared_on_map_unless_told(shell):
    for name, scores in (("A", A), ("B", B)):
        lines = [f"{m:22}\t{t}\t{x * w:.5f}" for t, x in enumerate(scores) for m, w in (("map", 1), ("P_10", 2))]
        shell.write(f"{name}.trec_eval", "\n".join([*lines, f"{'map':22}\tall\t0.5"]))
    for flags, metric, weight in (("", "map", 1), ("--score P_10", "P_10", 2)):
        [row] = shell.json(f"compare A.trec_eval B.trec_eval {flags}")["rows"]
        assert (row["model"], row["metric"], row["n"]) == ("B", metric, N)
        assert row["gap"] == pytest.approx(weight * (B - A).mean())
    assert "give a file for each model" in shell.refusal("compare A.trec_eval")


def test_lm_eval_runs_have_to_be_of_one_task(shell):
    for name, task, hits in (("a", "x", A > 0.5), ("b", "x", B > 0.4), ("c", "y", C > 0.5)):
        records = [
            {"doc_id": i, "filtered_resps": [], "doc_hash": f"{task}{i}", "metrics": ["acc"], "acc": float(hit)}
            for i, hit in enumerate(hits)
        ]
        shell.write(f"{name}.jsonl", "\n".join(map(json.dumps, records)))
    [row] = shell.json("compare a.jsonl b.jsonl")["rows"]
    assert (row["test"], row["gap"]) == ("sign", pytest.approx((B > 0.4).mean() - (A > 0.5).mean()))
    assert "a.jsonl and c.jsonl have different content" in shell.refusal("compare a.jsonl c.jsonl")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", "absent.csv", "absent.csv cannot be opened"),
        ("", "long.csv --score mrr", "--score mrr is not a column"),
        ("", "wide.csv --confidence-level 95", "--confidence-level must lie strictly between"),
        ("", "wide.csv --n-resamples 1e9", "--n-resamples must be at most 100,000,000"),
        ("", "A.csv ./A.csv", "given twice"),
        ("user,A,B\na,0.1,0.2\n\nb,0.3,0.4x\nc,0.5,0.7", "t.csv", "row 4 of t.csv, column 'B' is '0.4x'"),
        ("user,A,B\na,0.1,0.2\nb,0.3,inf\nc,0.5,0.7", "t.csv", "row 3 of t.csv, column 'B' is infinite"),
        ("user,ndcg\nu0,0.1\nu1,oops\nu2,0.3", "A.csv t.csv", "row 3 of t.csv, column 'ndcg' is 'oops'"),
        ("user,mrr\nu0,0.1\nu1,0.2", "A.csv t.csv --score ndcg", "t.csv has no column 'ndcg'"),
        ("user,mrr\nu0,0.1\nu1,0.2", "A.csv t.csv", "share no column of scores"),
        ("0.1\n0.2", "A/scores.txt t.csv", "cannot be paired by position"),
        ("0.1\n\n" + "0.2\n" * (N - 1), "A/scores.txt t.csv", "would pair row 2 of A/scores.txt with row 3 of t.csv"),
        (",".join(f"m{j}" for j in range(1001)) + ("\n" + ",".join(["0.5"] * 1001)) * 2, "t.csv", "1,000"),
        ("", " ".join(f"{j}.csv" for j in range(1001)), "at most 1,000 models"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_input_gets_one_line(shell, text, arguments, message):
    shell.write("t.csv", text)
    assert message in shell.refusal(f"compare {arguments}")
