"""The output of evaluation tools: lm-evaluation-harness, Inspect, trec_eval and ir_measures."""

import io
import json
import zipfile

import numpy as np
import pytest

import statkern as stk

N = 20
OLD, NEW = (np.arange(N) < 6) * 1.0, (np.arange(N) < 16) * 1.0
TIME = "2026-03-01T09-00-00.000001"


def build_samples(metrics, **fields):
    """`metrics` has each metric's value for each document."""
    return [
        {"doc_id": index, "doc": {"topic": f"t{index // 4}"}, "target": "3", "filtered_resps": ["3"], "filter": "none"}
        | {"metrics": list(metrics), "doc_hash": f"h{index}", **dict(zip(metrics, values, strict=True)), **fields}
        for index, values in enumerate(zip(*metrics.values(), strict=True))
    ]


def without(records, *keys):
    return [{key: value for key, value in record.items() if key not in keys} for record in records]


@pytest.fixture
def write_runs(write):
    def write_files(build, name=f"samples_quiz_{TIME}.jsonl"):
        runs = {"old": build(OLD), "new": build(NEW)}
        return [write("\n".join(map(json.dumps, records)), f"{model}/{name}") for model, records in runs.items()]

    return write_files


def get_gaps(result):
    return {row.metric: (round(row.gap, 9), row.verdict) for row in result.rows}


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda x: build_samples({"acc": x}), {"acc": (0.5, "better")}),
        (lambda x: build_samples({"acc": list(map(str, x))}), {"acc": (0.5, "better")}),
        (lambda x: without(build_samples({"acc": x}), "metrics", "filter"), {"acc": (0.5, "better")}),
        (lambda x: build_samples({"perplexity": x - 5}), {"perplexity": (-0.5, "better")}),
        (
            lambda x: build_samples({"em": x}, filter="strict") + build_samples({"em": 1 - x}, filter="loose"),
            {"em,strict": (0.5, "better"), "em,loose": (-0.5, "worse")},
        ),
        (
            lambda x: without(build_samples({"em": x}) + build_samples({"em": 1 - x}), "filter"),
            {"em,filter1": (0.5, "better"), "em,filter2": (-0.5, "worse")},
        ),
        (
            lambda x: build_samples({"acc": x}, doc={"image": f"<PNG at 0x{int(x.sum())}f>"}, doc_hash=str(x.sum())),
            {"acc": (0.5, "better")},
        ),
    ],
    ids=["plain", "strings", "old", "log-likelihood", "filters", "unnamed filters", "images"],
)
def test_compare_reads_lm_eval_samples(write_runs, build, expected):
    paths = write_runs(build)
    assert get_gaps(stk.compare(paths)) == expected
    assert get_gaps(stk.compare({path[:3]: stk.read_table(path) for path in paths})) == expected


def test_lm_eval_samples_may_be_an_indented_array(write):
    paths = [write(json.dumps(build_samples({"acc": x}), indent=2), name) for name, x in (("a", OLD), ("b", NEW))]
    assert get_gaps(stk.compare(paths)) == {"acc": (0.5, "better")}


def test_lm_eval_documents_supply_clusters(write_runs):
    result = stk.compare(write_runs(lambda x: build_samples({"acc": x})), cluster="doc.topic")
    assert result.protocol.n_clusters == 5


def test_lm_eval_leaves_out_documents_that_ruler_marks_as_not_applicable(write_runs):
    paths = write_runs(lambda x: build_samples({"4096": np.where(np.arange(N) % 2, -1, x)}))
    row = stk.compare(paths, higher_is_better=True)["new"]
    assert (row.n, row.n_dropped, row.gap) == (10, 0, 0.5)


def test_lm_eval_directions_come_from_the_results_file(write_runs, write):
    paths = write_runs(lambda x: build_samples({"pct_stereotype": x}))
    with pytest.raises(stk.InputError, match="not a known metric"):
        stk.compare(paths)
    write(json.dumps({"higher_is_better": {"quiz": {"pct_stereotype": False}}}), f"old/results_{TIME}.json")
    assert stk.compare(paths)["new"].verdict == "worse"


def test_a_metric_that_cannot_be_compared_is_named(write_runs):
    paths = write_runs(lambda x: build_samples({"acc": x, "f1": [[1, 0]] * N} | ({"em": x} if x is NEW else {})))
    notes = " ".join(stk.compare(paths).notes)
    assert "'f1'" in notes
    assert "'em'" in notes
    with pytest.raises(stk.InputError, match="cannot compare 'f1'"):
        stk.compare(paths, score="f1")
    with pytest.raises(stk.InputError, match="cannot compare 'f1'"):
        stk.compare(write_runs(lambda x: build_samples({"f1": [[1, 0]] * N})))


def test_lm_eval_directories_give_a_row_for_each_task(write_runs):
    write_runs(lambda x: build_samples({"acc": x}), f"org__model/samples_quiz_{TIME}.jsonl")
    write_runs(lambda x: build_samples({"acc": x[:10]}), f"org__model/samples_short_quiz_{TIME}.jsonl")
    rows = stk.compare(["old", "new"]).rows
    assert [(row.model, row.metric, row.n, row.n_dropped) for row in rows] == [
        ("new", "quiz/acc", 20, 0),
        ("new", "short_quiz/acc", 10, 0),
    ]
    write_runs(lambda x: build_samples({"acc": x}), "org__model/samples_quiz_2026-04-01T09-00-00.jsonl")
    with pytest.raises(stk.InputError, match="several runs"):
        stk.compare(["old", "new"])


def build_inspect_log(model, values, epoch_count=1, status="success"):
    samples = [
        {
            "id": index,
            "epoch": epoch,
            "input": f"question {index}",
            "scores": {"grader": {"value": value}} if value else {},
        }
        for epoch in range(1, epoch_count + 1)
        for index, value in enumerate(values)
    ]
    return {"version": 2, "status": status, "eval": {"task": "quiz", "model": model}, "samples": samples}


def to_eval_archive(log, method, has_summaries):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for sample in log["samples"]:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
        if has_summaries:
            archive.writestr("summaries.json", json.dumps(log["samples"]))
        archive.writestr("header.json", json.dumps({key: log[key] for key in ("version", "status", "eval")}))
    return buffer.getvalue()


@pytest.mark.parametrize("epoch_count", [1, 3])
@pytest.mark.parametrize(
    "serialize",
    [
        lambda log: json.dumps(log, indent=2),
        lambda log: to_eval_archive(log, zipfile.ZIP_DEFLATED, True),
        lambda log: to_eval_archive(log, zipfile.ZIP_ZSTANDARD, False),
    ],
    ids=["json", "deflate", "zstd"],
)
def test_compare_reads_inspect_logs(write, serialize, epoch_count):
    logs = {"small": "CPINII" * 4, "large": "CCCCPI" * 4}
    paths = [write(serialize(build_inspect_log(name, grades, epoch_count)), name[0]) for name, grades in logs.items()]
    row = stk.compare(paths)["large"]
    assert (row.n, row.baseline_score, row.model_score, row.verdict) == (24, 0.25, 0.75, "better")


def test_inspect_logs_that_are_incomplete_are_reported(write):
    complete = write(json.dumps(build_inspect_log("a", "CI" * 4)), "a.json")
    cancelled = write(json.dumps(build_inspect_log("b", "CC" * 4, status="cancelled")), "b.json")
    assert "'cancelled'" in stk.compare([complete, cancelled]).notes[0]
    with pytest.raises(stk.InputError, match="Inspect log without scores"):
        stk.read_table(write(json.dumps(build_inspect_log("c", [None] * 8))))


def format_trec_eval(*rows):
    return "".join(f"{measure:22}\t{topic}\t{value}\n" for measure, topic, value in rows)


TOPICS = format_trec_eval(("num_ret", 7, 100), ("map", 7, 0.5), ("P_10", 7, 0.1), ("num_ret", 3, 90), ("map", 3, 0.25))
SUMMARY = format_trec_eval(("runid", "all", "bm25"), ("num_q", "all", 2), ("map", "all", 0.375))


def test_read_table_gives_a_column_for_each_trec_eval_measure(read, cells):
    assert cells(TOPICS + SUMMARY) == {"topic": [7, 3], "num_ret": [100, 90], "map": [0.5, 0.25], "P_10": [0.1, None]}
    assert "cut short" in read(TOPICS).metadata.parse_notes[-1]
    with pytest.raises(stk.InputError, match=r"line 5 of t\.csv is '0\.2x'"):
        read(TOPICS.replace("0.25", "0.2x")).get_numbers("map")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SUMMARY, "run trec_eval -q"),
        (TOPICS * 2, "line 6 of t.csv repeats measure"),
        (TOPICS[:-6], "cut short"),
        (TOPICS + SUMMARY.replace("\t2\n", "\t3\n"), "do not give its summary"),
    ],
)
def test_read_table_raises_for_invalid_trec_eval_output(cells, text, message):
    with pytest.raises(stk.InputError, match=message):
        cells(text)


def test_trec_eval_topics_that_the_summary_counts_as_zero_are_zero(write):
    paths = []
    for name, scores in {"a": {1: 0.5, 2: 0.25, 3: 0.75}, "b": {1: 0.5, 4: 0.125}}.items():
        summary = [("num_q", "all", 5), ("map", "all", sum(scores.values()) / 5)]
        paths.append(write(format_trec_eval(*(("map", *each) for each in scores.items()), *summary), name))
    row = stk.compare(paths)["b"]
    assert (row.n, row.baseline_score, row.model_score) == (5, pytest.approx(0.3), pytest.approx(0.125))


def test_trec_eval_measures_with_parameters_have_directions(write):
    measures = ("rbp_p=0.8", "ndcg_1=1,2=3", "unj_10", "rbp_resid_p=0.8")
    paths = [
        write(
            format_trec_eval(*((measure, topic, value) for topic, value in enumerate(x) for measure in measures)), name
        )
        for name, x in (("a", OLD), ("b", NEW))
    ]
    assert stk.compare(paths).higher_is_better == dict(zip(measures, (True, True, False, False), strict=True))


def test_compare_reads_ir_measures_output(write):
    def format_run(scores):
        rows = [*enumerate(scores), ("all", scores.mean())]
        return "".join(
            f"{query}\t{measure}\t{value:.4f}\n" for query, value in rows for measure in ("nDCG@10", "RR(rel=2)")
        )

    result = stk.compare([write(format_run(OLD), "a.tsv"), write(format_run(NEW), "b.tsv")])
    assert get_gaps(result) == {"nDCG@10": (0.5, "better"), "RR(rel=2)": (0.5, "better")}
