"""Units that are dates or times, against the cosine estimator written out."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import signal, stats

import statkern as stk

DATES = pd.date_range("2024-01-01", periods=200)
ERRORS = np.abs(signal.lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=(2, 200))))
TABLE = pd.DataFrame({"date": DATES, "old": ERRORS[0], "new": ERRORS[1]})
SHUFFLED = TABLE.sample(frac=1, random_state=0).reset_index(drop=True)


def compute_cosine_pvalue(differences, term_count):
    n = len(differences)
    basis = np.sqrt(2 / n) * np.cos(np.pi * np.arange(1, term_count + 1)[:, None] * (np.arange(n) + 0.5) / n)
    return 2 * stats.t.sf(abs(differences.mean()) / np.sqrt(np.mean((basis @ differences) ** 2) / n), term_count)


EXPECTED = compute_cosine_pvalue(ERRORS[1] - ERRORS[0], 13)
FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%b %d, %Y", "%d-%b-%y", "%Y/%m/%d %H:%M", "%Y%m%d"]
LAYOUTS = {
    "column": SHUFFLED,
    "unnamed index": SHUFFLED.set_index("date").rename_axis(None),
    "series": dict(SHUFFLED.set_index("date").items()),
    "time zone": SHUFFLED.set_index("date").tz_localize("Europe/Paris"),
    "months": TABLE.assign(date=pd.period_range("2000", periods=200, freq="M")).rename(columns={"date": "x"}),
    "polars": pl.from_pandas(SHUFFLED).with_columns(pl.col("date").dt.date()).rename({"date": "x"}),
    "long": SHUFFLED.melt("date", var_name="model", value_name="score"),
    "day numbers": SHUFFLED.assign(date=SHUFFLED.date.dt.day_of_year).rename(columns={"date": "day"}),
    **{format: SHUFFLED.assign(date=SHUFFLED.date.dt.strftime(format)) for format in FORMATS},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_compare_on_dates_uses_the_cosine_estimator_in_time_order(layout):
    row = stk.compare(LAYOUTS[layout])["new"]
    assert (row.test, row.df, row.pvalue) == ("hac_t", 13, pytest.approx(EXPECTED))


def test_hac_t_takes_other_units_in_the_order_given():
    data = {"old": ERRORS[0], "new": ERRORS[1]}
    assert stk.compare(data, test="hac_t")["new"].pvalue == pytest.approx(EXPECTED)
    assert stk.compare(data)["new"].test == stk.compare(TABLE, test="paired_t")["new"].test == "paired_t"


def test_unpaired_series_each_get_the_cosine_estimator():
    long = SHUFFLED.melt("date", var_name="model", value_name="score").query("model == 'old' or date >= '2024-02-10'")
    row = stk.compare(long, paired=False)["new"]
    old, new = (stk.compare({"zero": 0 * x, "x": x}, test="hac_t")["x"] for x in (ERRORS[0], ERRORS[1, 40:]))
    error = np.hypot(old.gap / old.statistic, new.gap / new.statistic)
    assert (row.test, row.statistic) == ("hac_t", pytest.approx((new.gap - old.gap) / error))


def test_hac_t_uses_fewer_terms_for_a_persistent_series():
    walk = np.cumsum(np.random.default_rng(0).normal(size=200))
    row = stk.compare({"old": np.zeros(200), "new": walk}, test="hac_t")["new"]
    assert (row.df, row.pvalue) == (2, pytest.approx(compute_cosine_pvalue(walk, 2)))


@pytest.mark.parametrize("template", ["user_{}", "1.2.3.{}", "wmt{}", "{}-a"])
def test_identifiers_that_resemble_dates_are_not_times(template):
    table = pd.DataFrame({"id": [template.format(2000 + index) for index in range(200)], **TABLE[["old", "new"]]})
    assert stk.compare(table)["new"].test == "paired_t"


def test_unsorted_dates_with_ambiguous_day_and_month_raise():
    dates = [f"{day:02}/{month:02}/2024" for month in (1, 2, 3) for day in (1, 2, 3, 4)]
    table = TABLE[:12].assign(date=dates)
    assert stk.compare(table)["new"].pvalue == stk.compare(TABLE[:12])["new"].pvalue
    with pytest.raises(stk.InputError, match="day or the month first"):
        stk.compare(table.sample(frac=1, random_state=0))


def test_a_compound_unit_with_repeating_dates_needs_a_cluster():
    table = TABLE.assign(store=np.arange(200) % 10, date=DATES[np.arange(200) // 10])
    with pytest.raises(stk.InputError, match="pass cluster"):
        stk.compare(table, unit=["store", "date"])
    assert stk.compare(table, unit=["store", "date"], cluster="date")["new"].df == pytest.approx(19)
    with pytest.raises(stk.InputError, match=r"pass repeat='date'.*unit=\['store', 'date'\] with cluster='store'"):
        stk.compare(table, unit="store")


def test_compare_predictions_on_dates_allows_for_autocorrelation():
    indexed = SHUFFLED.assign(y=0.5, old=SHUFFLED.old + 0.5, new=SHUFFLED.new + 0.5).set_index("date")
    for arguments in (indexed.y, dict(indexed[["old", "new"]].items())), ("y", indexed.reset_index()):
        result = stk.compare_predictions(*arguments, models=["old", "new"])
        assert result["new", "mae"].pvalue == pytest.approx(EXPECTED)
        assert "blocks" in result["new", "rmse"].reason


def test_rank_models_on_dates_gives_no_verdict_between_random_walks():
    walks = pd.DataFrame(np.cumsum(np.random.default_rng(1).normal(size=(200, 3)), axis=0), columns=list("abc"))
    assert "better" in {row.verdict for row in stk.rank_models(walks).rows}
    assert {row.verdict for row in stk.rank_models(walks.set_index(DATES)).rows} == {"inconclusive"}
