"""Every container of one table, compressed or not, and the limits on reading."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import sys
import zipfile
from compression import zstd

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statkern as stk
from statkern._io import source

TABLE = {"user": ["u1", "u2", "u3", "u4"], "A": [0.5, None, 1.5, 0.25], "B": [1, 2, 3, 5]}
FRAME = pd.DataFrame(TABLE)
CSV = b"user,A,B\nu1,0.5,1\nu2,,2\nu3,1.5,3\nu4,0.25,5\n"
RECORDS = [dict(zip(TABLE, row, strict=True)) for row in zip(*TABLE.values(), strict=True)]


def get_bytes(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def to_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def to_zip(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_stream(buffer):
    with pa.ipc.new_stream(buffer, pa.table(TABLE).schema) as writer:
        writer.write_table(pa.table(TABLE))


def to_workbook(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return get_bytes(workbook.save)


ROWS = [list(TABLE), *(list(record.values()) for record in RECORDS)]
COMPRESSORS = {
    "gzip": lambda content: gzip.compress(content, mtime=0),
    "bz2": bz2.compress,
    "xz": lambda content: lzma.compress(content, preset=0),
    "zstd": zstd.compress,
    "zip": lambda content: to_zip({"data/t": content, "__MACOSX/._t": b"x"}),
}
FORMATS = {
    "csv": CSV,
    "parquet": get_bytes(lambda buffer: pq.write_table(pa.table(TABLE), buffer)),
    "feather": get_bytes(lambda buffer: pa.feather.write_feather(pa.table(TABLE), buffer)),
    "arrow stream": get_bytes(write_stream),
    "xlsx": to_workbook(notes=[["Made-up scores"]], scores=[["Results"], [], *ROWS]),
    "json lines": to_json_lines(RECORDS),
    "json array": json.dumps(RECORDS, indent=1).encode(),
    "json columns": json.dumps(TABLE).encode(),
}
FORMATS |= {f"{name} csv": compress(CSV) for name, compress in COMPRESSORS.items()}
FORMATS |= {f"gzip {name}": COMPRESSORS["gzip"](FORMATS[name]) for name in ("parquet", "json lines", "xlsx")}


@pytest.mark.parametrize("name", FORMATS)
def test_read_table_detects_the_format_from_the_content(cells, name):
    assert cells(FORMATS[name], "scores") == TABLE


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("has_index", [False, True])
def test_compare_reads_every_layout_of_pandas_to_json(write, orient, has_index):
    frame = FRAME.fillna(0.75)
    path = write((frame.set_index("user") if has_index else frame).to_json(orient=orient))
    assert stk.compare(path)["B"].pvalue == stk.compare(frame)["B"].pvalue


@pytest.mark.parametrize("orient", ["index", "split", "table", "values"])
def test_compare_reads_a_json_series_for_each_model(write, orient):
    frame = FRAME.fillna(0.75).set_index("user")
    paths = [write(frame[name].rename("score").to_json(orient=orient), f"{name}.json") for name in "AB"]
    assert stk.compare(paths)["B"].pvalue == stk.compare(frame)["B"].pvalue


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"run": "a", "results": {"x": [1]}}, indent=2), "layout is not a table"),
        (json.dumps({name: {"x": 1.0, "y": 2.0} for name in ("iris", "wine", "zoo")}), "outer or the inner keys"),
        (to_json_lines(RECORDS)[:-5], "line 4 of t.csv is not valid JSON.* cut short"),
        (to_json_lines([{"a": 1}, [2]]), "record 2 of"),
        (b"// log\n" + to_json_lines(RECORDS), "line 1 of"),
        (to_json_lines({f"user{index}": index} for index in range(3000)), "2,000"),
        (b'{"a":' * 200_000, "nested too deeply"),
        (b"\x93NUMPY", "is a NumPy array"),
        (to_zip({"a.csv": CSV, "b.csv": CSV}), "archive of 'a.csv' and 'b.csv'"),
        (to_workbook(one=ROWS, two=ROWS), "sheets 'one' and 'two'; select one with sheet="),
        (CSV.decode().encode("utf-16"), "not UTF-8 text; name its encoding"),
        (CSV + b"u,0.5,1\n" * 5000 + b"# caf\xe9\n", "not UTF-8 text"),
        (b"user,A\n\n,\n", "has no rows of data"),
        (get_bytes(FRAME[:0].to_parquet), "has no rows of data"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_read_table_names_the_cause(cells, content, message):
    with pytest.raises(stk.InputError, match=message) as raised:
        cells(content)
    assert ("cut short" in str(raised.value)) == ("cut short" in message)


def test_reading_options_apply_or_raise(cells):
    assert cells(CSV.decode().encode("utf-16"), encoding="utf-16") == TABLE
    assert cells(to_workbook(one=ROWS[:3], two=ROWS), sheet="Two") == TABLE
    for content, options in [(CSV, {"sheet": "a"}), (FORMATS["parquet"], {"header": False})]:
        with pytest.raises(stk.InputError, match="does not apply"):
            cells(content, **options)
    with pytest.raises(stk.InputError, match="does not apply"):
        stk.compare(FRAME, decimal=",")


@pytest.mark.parametrize("name", ["parquet", "feather", "xlsx", "json array", *(f"{name} csv" for name in COMPRESSORS)])
def test_read_table_raises_for_a_truncated_file(cells, name):
    for fraction in (0.3, 0.6, 0.97):
        with pytest.raises(stk.InputError, match=r"t\.csv.*cut short"):
            cells(FORMATS[name][: int(fraction * len(FORMATS[name]))])


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_is_compared_or_raises_input_error(write, name):
    rng, error_count = np.random.default_rng(0), 0
    for _ in range(25):
        content = np.frombuffer(FORMATS[name], np.uint8).copy()
        content[rng.integers(len(content), size=3)] = rng.integers(256, size=3)
        try:
            assert stk.compare(write(content.tobytes()), nan_policy="omit").rows
        except stk.InputError:
            error_count += 1
    assert error_count


PIECES = [*(bytes([byte]) for byte in b',; "\n\r#1-ex\xc3\0\t%'), b"0.5", b"NA", b"true", b"Total", b"9" * 70]


@given(st.sampled_from([CSV, CSV.replace(b",", b" "), b""]), st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_bytes_are_read_or_raise_input_error(tmp_path_factory, start, pieces):
    path = tmp_path_factory.mktemp("bytes") / "t.csv"
    path.write_bytes(start + b"".join(pieces))
    try:
        outcome = f"t.csv has {len(stk.read_table(path))} rows"
    except stk.InputError as error:
        outcome = str(error)
    assert "t.csv" in outcome


@pytest.mark.parametrize("name", ["a*.csv", "a[1].csv", 'it\'s; "x".csv', "~", "B=1.csv", "s3:"])
def test_a_path_is_one_local_file(cells, write, name):
    write("user,A,B\nother,9,9\n", "a1.csv")
    assert cells(CSV, name) == TABLE


@pytest.mark.parametrize(
    ("path", "message"), [("*.csv", "No such file"), ("file:///t.csv", "only local files"), (".", "directory")]
)
def test_read_table_raises_for_a_path_that_is_no_table(write, path, message):
    write(CSV)
    with pytest.raises(stk.InputError, match=message):
        stk.read_table(path)


def test_read_table_reads_standard_input(write, monkeypatch):
    with open(write(FORMATS["gzip csv"])) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert stk.read_table("-").to_pydict() == TABLE


def test_read_table_keeps_the_stored_types_of_parquet(write):
    table = pa.table({"x": pa.array([0.1, None], pa.float32()), "id": ["007", "7"], "tokens": [[1], [2]]})
    assert stk.read_table(write(get_bytes(lambda buffer: pq.write_table(table, buffer)))).equals(table)


def test_parquet_files_pair_by_an_index_that_only_the_metadata_holds(write):
    scores = np.random.default_rng(0).random((2, 12))
    frames = [pd.DataFrame({"ndcg": own}).rename_axis("user") for own in scores]
    paths = [write(get_bytes(frames[0].to_parquet), "a"), write(get_bytes(frames[1][::-1].to_parquet), "b")]
    assert "user" not in pq.read_table(paths[1]).column_names
    assert stk.compare(paths)["b"].pvalue == pytest.approx(stk.paired_t(*scores).pvalue)


def test_a_parquet_directory_is_one_table_with_its_partitions_as_columns(write, tmp_path):
    long = FRAME.fillna(0.75).melt("user", var_name="model", value_name="ndcg")
    long.to_parquet(tmp_path / "scores", partition_cols=["model"])
    write(b"", "scores/_SUCCESS")
    assert stk.compare("scores")["B"].pvalue == stk.compare(long)["B"].pvalue
    assert stk.read_table("scores")["ndcg"].to_pylist() == long.ndcg.tolist()


@pytest.mark.parametrize(
    ("late", "header", "expected"),
    [
        ({"n": 0.5}, "n", 0.5),
        ({"n": 2**70}, "n", str(2**70)),
        ({"new": 1}, "new", 1),
        ({"m": {"x": [1]}}, "m.x", "[1]"),
    ],
)
def test_a_late_json_record_may_differ_from_the_first(cells, late, header, expected):
    columns = cells(to_json_lines([{"day": "2026-01-02", "n": 1, "m": {"x": 0.5}}] * 1200 + [late]))
    assert (columns["day"][0], len(columns[header]), columns[header][-1]) == ("2026-01-02", 1201, expected)


def test_json_fields_may_be_nested_or_absent(cells):
    records = [{"a/b~'": 1, "m": {"f1": np.nan}, "0": True}, {"m": {"f1": 0.5, "em": 2}, "0": False}]
    assert cells(to_json_lines(records)) == {"a/b~'": [1, None], "m.f1": [None, 0.5], "m.em": [None, 2], "0": [1, 0]}


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_file_that_expands_past_the_limit_raises(cells, monkeypatch, name):
    monkeypatch.setattr(source, "_ALWAYS_ALLOWED_BYTES", 1 << 20)
    with pytest.raises(stk.InputError, match="expands past the size limit"):
        cells(COMPRESSORS[name](bytes(10 << 20)))


def test_a_workbook_with_one_distant_cell_raises(cells):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["BAA1000000"] = "x", 1
    with pytest.raises(stk.InputError, match="expands past the size limit"):
        cells(get_bytes(workbook.save))


@pytest.mark.parametrize("content", [CSV[:20], CSV.replace(b"0.5", b"0.7")], ids=["truncated", "rewritten"])
def test_a_file_that_changes_while_it_is_read_raises(write, monkeypatch, content):
    os.utime(path := write(CSV), (0, 0))
    fstat = os.fstat

    def get_status_then_rewrite(descriptor):
        status = fstat(descriptor)
        write(content)
        return status

    monkeypatch.setattr(os, "fstat", get_status_then_rewrite)
    with pytest.raises(stk.InputError, match="changed while it was read"):
        stk.read_table(path)


def test_reading_changes_no_process_wide_state(write):
    def get_state():
        return pa.cpu_count(), pa.io_thread_count(), pa.default_memory_pool().backend_name, csv.field_size_limit()

    before = get_state()
    assert stk.compare(write(CSV + b"u" * 200_000 + b",1,2\n"), workers=1, nan_policy="omit")["B"].n == 4
    assert get_state() == before
