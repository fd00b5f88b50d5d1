import math
import re

import numpy as np
import pytest

import statkern as stk

N = 60
_rng = np.random.default_rng(1)
CLICKS, VIEWS, SPEND = _rng.integers(0, 5, N), _rng.integers(5, 20, N), _rng.lognormal(size=N).round(3)
USER, REGION = np.arange(N) // 3, np.arange(N) // 6 % 2
NEW = np.arange(N) >= 24
ARM = np.where(NEW, "new", "old")


def arms(values):
    return values[NEW], values[~NEW]


@pytest.fixture(autouse=True)
def _table(shell):
    shell.write("log.csv", "user,arm,spend", USER, ARM, SPEND)
    shell.write("t.csv", "household,region,arm,clicks,views,spend", USER, REGION, ARM, CLICKS, VIEWS, SPEND)


@pytest.mark.parametrize(
    ("flags", "samples", "options"),
    [
        ("--column spend", [SPEND], {}),
        ("--column spend --n-resamples inf", [SPEND], {"n_resamples": math.inf}),
        ("--column spend --statistic quantile:0.9", [SPEND], {"statistic": stk.Quantile(0.9)}),
        ("--column spend --statistic trimmed_mean:.1", [SPEND], {"statistic": stk.TrimmedMean(0.1)}),
        ("--column spend --cluster household --strata region", [SPEND], {"cluster": USER, "strata": REGION}),
        ("--column views --baseline clicks --method bca", [VIEWS, CLICKS], {"method": "bca"}),
        ("--column spend --group arm --relative", arms(SPEND), {"paired": False, "relative": True}),
        ("--column spend --group arm --baseline new", arms(SPEND)[::-1], {"paired": False}),
        (
            "--column clicks --group arm --denominator views --cluster household",
            arms(CLICKS),
            {"paired": False, "denominator": arms(VIEWS), "cluster": arms(USER)},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_numbers_are_the_library_s(shell, flags, samples, options):
    [row] = shell.json(f"bootstrap t.csv {flags}")["rows"]
    expected = stk.bootstrap(*samples, rng=0, **options)
    assert (row["estimate"], row["ci_low"], row["ci_high"]) == pytest.approx(
        (expected.estimate, *expected.confidence_interval), rel=1e-12
    )
    assert row["pvalue"] == (pytest.approx(expected.pvalue) if len(samples) == 2 else None)


def test_a_one_sided_interval_is_strict_json(shell):
    assert shell.json("bootstrap t.csv --column spend --alternative greater")["rows"][0]["ci_high"] is None


def test_missing_values_are_named_or_counted(shell):
    shell.write("m.csv", "id,x\na,1.5\nb,NA\nc,2\nd,4")
    assert "row 3 of m.csv, column 'x' is missing (NaN); pass --nan-policy omit" in shell.refusal("bootstrap m.csv")
    report = shell.json("bootstrap m.csv --nan-policy omit")
    assert (report["rows"][0]["estimate"], report["rows"][0]["n_dropped"], len(report["notes"])) == (2.5, 1, 1)


@pytest.mark.parametrize("label", ["Total", "", "Suma", N])
def test_bootstrap_drops_a_row_that_is_the_sum(shell, label):
    shell.write("s.csv", "user,spend", [*range(N), label], [*SPEND, SPEND.sum().round(3)])
    report = shell.json("bootstrap s.csv --column spend")
    assert report["rows"][0]["n"] == N
    assert "Left out" in report["notes"][0]
    assert "row 62" in report["notes"][0]


@pytest.mark.parametrize("label", ["Total", "Suma"])
def test_bootstrap_drops_the_total_of_each_arm(shell, label):
    totals = [SPEND[arm == ARM].sum().round(3) for arm in ("old", "new")]
    shell.write("s.csv", "day,arm,spend", [*range(N), label, label], [*ARM, "old", "new"], [*SPEND, *totals])
    flags = "--column spend --group arm"
    assert shell.json(f"bootstrap s.csv {flags}")["rows"] == shell.json(f"bootstrap t.csv {flags}")["rows"]


def test_bootstrap_subtracts_the_arm_named_control(shell):
    shell.write("g.csv", "arm,x", ["variant", "variant", "Control", "Control"], [5, 7, 1, 2])
    assert shell.json("bootstrap g.csv --group arm")["rows"][0]["estimate"] == 4.5


def test_bootstrap_table_gives_the_commands_report(shell):
    report = stk.bootstrap_table("t.csv", column="clicks", group="arm", denominator="views")
    assert report.to_dict() == shell.json("bootstrap t.csv --column clicks --group arm --denominator views")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "pass --column with one of"),
        ("--column arm", "row 2 of t.csv, column 'arm' is 'old', which is not a number"),
        ("--column spend --group household", "an A/B test has two arms"),
        ("--column spend --group arm --baseline control", "'control' is not among the arms"),
        ("--column spend --group arm --cluster region", "in both arms"),
        ("--column spend --relative", "--relative needs a gap"),
        ("--column spend --statistic p90", "quantile:0.9"),
        ("--column spend --statistic median --denominator views", "--statistic mean"),
        ("--column spend --cluster region --strata arm", "a cluster with rows in more than one stratum"),
    ],
)
def test_bad_input_gets_one_line(shell, flags, message):
    assert message in shell.refusal(f"bootstrap t.csv {flags}")


def test_two_of_several_arms_can_be_chosen_but_not_one_of_two_spellings(shell):
    shell.write("g.csv", "arm,x", "aabbccAA", [1, 2, 4, 6, 9, 10, 1, 1])
    assert shell.json("bootstrap g.csv --group arm --arms c,b")["rows"][0]["estimate"] == -4.5
    assert "two ways" in shell.refusal("bootstrap g.csv --group arm --arms a,b")


@pytest.mark.parametrize(("method", "is_bound"), [("bca", True), ("auto", False)])
def test_pvalue_at_floor_is_reported_as_bound(method, is_bound):
    report = stk.bootstrap_table({"new": VIEWS, "old": CLICKS}, column="new", baseline="old", method=method)
    assert report.to_dict()["rows"][0]["pvalue_is_bound"] is is_bound
    assert ("<0.0002" in str(report), "p < 0.0002" in " ".join(str(report).split())) == (is_bound, is_bound)
    for text in report.to_markdown(), report.to_latex(), report._repr_html_():
        assert len(re.findall(r"(?:<|&lt;|textless)[^\w]*0\.0002", text)) == 2 * is_bound


@pytest.mark.parametrize("flags", ["", "--group arm"])
def test_repeated_identifier_requires_cluster(shell, flags):
    command = f"bootstrap log.csv --column spend {flags}"
    message = shell.refusal(command)
    assert all(
        part in message for part in ("'user' has 20 distinct values in 60 rows", "--cluster user", "--cluster row")
    )
    reference = f"bootstrap t.csv --column spend {flags}"
    assert shell.json(f"{command} --cluster row")["rows"] == shell.json(reference)["rows"]
    assert shell.json(f"{command} --cluster user")["rows"] == shell.json(f"{reference} --cluster household")["rows"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        *(
            ({name: USER}, name)
            for name in ("user_id", "userId", "userid", "customer", "session_id", "visitor_id", "id")
        ),
        ({"user_id": USER // 5}, "user_id"),
        ({"customer": [f"c{user}" for user in USER]}, "customer"),
        ({"session_id": np.arange(N) // 2, "country_id": REGION, "user_id": USER}, "user_id"),
    ],
)
def test_repeated_identifier_is_named(columns, expected):
    with pytest.raises(stk.InputError, match=f"cluster='{expected}'"):
        stk.bootstrap_table({"arm": ARM, "spend": SPEND, **columns}, column="spend", group="arm")


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        *(({name: USER}, {}) for name in ("country", "day", "date_id", "signup_date", "sessions", "index", "seed")),
        ({"topic": np.arange(N) % 4}, {}),
        ({"variant_id": NEW * 1, "experiment_id": np.full(N, 7)}, {}),
        ({"user_id": np.r_[np.arange(24), np.arange(36)]}, {}),
        ({"user_id": np.where(REGION, np.nan, np.arange(N))}, {}),
        ({"store_id": np.arange(N) % 12}, {"strata": "store_id"}),
        ({"arm": ["other"] * 6 + [*ARM[6:]], "user_id": np.maximum(np.arange(N), 5)}, {"arms": ["old", "new"]}),
    ],
)
def test_other_repeated_columns_are_accepted(columns, options):
    table = {"arm": ARM, "spend": SPEND, **columns}
    [estimate] = stk.bootstrap_table(table, column="spend", group="arm", n_resamples=100, **options).estimates
    assert estimate.result.estimate == pytest.approx(SPEND[NEW].mean() - SPEND[np.equal(table["arm"], "old")].mean())


def test_column_named_row_is_used_as_cluster():
    [estimate] = stk.bootstrap_table({"row": USER, "spend": SPEND}, column="spend", cluster="row").estimates
    assert estimate.result.confidence_interval == stk.bootstrap(SPEND, cluster=USER, rng=0).confidence_interval
