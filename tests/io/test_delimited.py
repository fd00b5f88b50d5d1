import csv
import io
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statkern as stk
from statkern._io.formats import read_file
from statkern._io.source import ReadOptions

CLEAN = "user,A,B\nu1,0.5,1\nu2,0.25,-2.5\nu3,,3\nu4,1.5,4\n"
TABLE = {"user": ["u1", "u2", "u3", "u4"], "A": [0.5, 0.25, None, 1.5], "B": [1, -2.5, 3, 4]}
SEMICOLONS = CLEAN.replace(",", ";")

SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": 'user,A,B\nu1,"0,5",1\nu2,"0,25","-2,5"\nu3,,3\nu4,"1,5",4\n',
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no final line end": CLEAN.rstrip(),
    "title": "Results, final\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "title with a quote": 'The 5" screen\n' + CLEAN,
    "export details": "Exported,2026-01-05\nRows,4\n\n" + CLEAN,
    "group names": ",Scores,\n" + CLEAN,
    "comments": "# seeds 1, 2, 3, 4\n# a, b, c\n" + CLEAN.replace("u3", "# rerun\nu3"),
    "excel's separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("u2", "\n\n  \n,,\nu2") + "\n,,\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in CLEAN.splitlines()),
    "trailing separator in one row": CLEAN.replace(",3", ",3,"),
    "padding": CLEAN.replace(",", " , ").replace("u2", "\xa0u2"),
    "padded quotes": CLEAN.replace("u2,0.25", ' "u2" , "0.25" '),
    "plus signs": CLEAN.replace(",1", ",+1"),
    "unicode minus": CLEAN.replace("-", "−"),
    "percent": "user,A,B\nu1,50%,1\nu2,25%,-2.5\nu3,,3\nu4,150%,4\n",
    **{token: CLEAN.replace(",,", f",{token},") for token in ("NA", "NaN", "n/a", "#N/A", "null", "-")},
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_another_spelling_gives_the_clean_table(cells, text):
    assert cells(text) == TABLE


INVALID_FILES = {
    "t.csv is empty": "\n \n",
    "t.csv has no rows of data": "user,A,B\n",
    "row 5 of t.csv has 2 fields, expected 3; the file may be cut short": CLEAN[:-4],
    "row 5 of t.csv has 2 fields, expected 3; correct": CLEAN.replace("u2,0.25,", "\n\nu2,"),
    "row 3 of t.csv has '-2.5' in column 4, which has no header": CLEAN.replace("0.25", "0,25"),
    "row 302 of t.csv has 5 fields": "user,A,B\n" + "u,1,2\n" * 300 + "u,1,2,3,4\n",
    "row 4 of t.csv .* quote": CLEAN.replace("u3", '"u3'),
    "row 3 of t.csv .* quote": CLEAN.replace("u2", '"u2').replace("u4", '"u4'),
    "row 2 of t.csv .* quote": CLEAN.replace("u1", '""u1"'),
    "row 5 of t.csv .* quote.* close it": CLEAN.replace(",4\n", ',"4'),
    "row 5 of t.csv opens a quote": CLEAN.replace("1.5,4", '1.5,"4.5'),
    "columns 2 and 3 of t.csv are both named 'A'": CLEAN.replace("B", "A"),
    "row 3 of t.csv, column 'A' is '0,25', .* decimal mark": SEMICOLONS.replace("0.25", "0,25"),
    "row 2 of t.csv, column 'A' is '1,234', .* decimal=','": "user;A\nu1;1,234\nu2;17\n",
    "row 3 of t.csv, column 'A' is '1.200', .* decimal=','": "user;A\nu1;950\nu2;1.200\n",
    "row 1 of t.csv .* could be column names or data": CLEAN.partition("\n")[2],
    "2,001 columns": ",".join(f"m{j}" for j in range(2001)) + "\n" + ",".join("1" * 2001),
}


@pytest.mark.parametrize(("message", "text"), INVALID_FILES.items(), ids=range(len(INVALID_FILES)))
def test_read_table_names_the_cause_of_an_invalid_file(cells, message, text):
    with pytest.raises(stk.InputError, match=message):
        cells(text)


def test_rows_keep_the_numbers_that_a_spreadsheet_shows(read):
    table = read('Title\n\nuser,A\n\n"u\n\n1",1\n\n\nu2,2\n')
    assert table["user"].get_label(0) == "u\n\n1"
    assert [table.locate(i, None) for i in range(2)] == ["row 5 of t.csv", "row 8 of t.csv"]
    assert "starts at row 3" in table.metadata.parse_notes[0]


def test_a_long_file_keeps_its_order_and_row_numbers(read):
    n = 140_000  # more than one of the blocks that Arrow reads in parallel
    table = read("user,x,y\n" + "".join(f"user{i % 1000},{i}.5,{-i}\n\n" for i in range(n)))
    np.testing.assert_array_equal(table.row_numbers, 2 + 2 * np.arange(n))
    np.testing.assert_array_equal(table.get_numbers("x"), np.arange(n) + 0.5)
    np.testing.assert_array_equal(table.get_numbers("y"), -np.arange(n))
    np.testing.assert_array_equal(table["user"].factorized.codes, np.arange(n) % 1000)


@pytest.mark.parametrize("late", ["", "# done\n", "u,n/a,0\n", '"two\nlines",0.5,0\n'], ids=repr)
def test_an_unusual_row_far_down_changes_no_other(read, late):
    x = np.random.default_rng(0).normal(size=70_000) * 10.0 ** np.tile(np.arange(-7, 7), 5_000)
    x[::2] = x[::2].round(6)
    table = read("user,x,y\n" + "".join(f"user{i},{value!r},{i % 7}\n" for i, value in enumerate(x.tolist())) + late)
    np.testing.assert_array_equal(table.get_numbers("x")[: len(x)], x)
    np.testing.assert_array_equal(table.get_numbers("y")[: len(x)], np.arange(len(x)) % 7)
    assert table["user"].get_label(len(x) - 1) == f"user{len(x) - 1}"
    assert len(table.row_numbers) == len(x) + (late[:1] in ("u", '"'))


def test_comments_among_quoted_line_ends_keep_the_row_numbers(read):
    n = 90_000  # several blocks
    table = read("user,x\n" + "".join(f'"user\n{i}",{i}.5\n# about {i}\n\n' for i in range(n)))
    np.testing.assert_array_equal(table.row_numbers, 2 + 3 * np.arange(n))
    np.testing.assert_array_equal(table.get_numbers("x"), np.arange(n) + 0.5)


def test_a_row_of_na_is_kept_and_an_empty_one_is_not(read, cells):
    text = "x,y\n0.5,1.5\nNA,NA\n,\n\n2.5,3.5\n"
    assert cells(text) == {"x": [0.5, None, 2.5], "y": [1.5, None, 3.5]}
    assert read(text).row_numbers.tolist() == [2, 3, 6]


def test_a_row_may_be_longer_than_a_block(cells):
    assert cells(f"id,x\n{'a' * 5_000_000},0.5\nb,1.5\n") == {"id": ["a" * 5_000_000, "b"], "x": [0.5, 1.5]}


@settings(max_examples=50)
@given(st.lists(st.from_regex(r"[-+]?[0-9]{0,18}\.[0-9]{1,70}([eE][-+]?[0-9]{1,3})?", fullmatch=True), min_size=1))
def test_numbers_are_rounded_as_python_rounds_them(tmp_path_factory, numbers):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    for mark, last in itertools.product(".,", ("", "# a comment\n")):
        path.write_text("id;x\n" + "".join(f"u;{number.replace('.', mark)}\n" for number in numbers) + last)
        values = read_file(str(path), ReadOptions(decimal=mark))[0]["x"].numbers.values
        assert values.tolist() == list(map(float, numbers))


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7"],
        ["007", "7", "1e5"],
        ["1_2", "12", "1_3"],
        ["9007199254740993", "9007199254740992"],
        ["none", "null", "A"],
    ],
    ids=str,
)
def test_distinct_ids_stay_distinct(cells, ids):
    assert cells("id,x\n" + "".join(f"{id},0.5\n" for id in ids))["id"] == ids


def test_read_table_keeps_numbers_that_could_be_names_as_text(cells):
    assert cells("section,x\n1.1,1\n1.10,2\n")["section"] == ["1.1", "1.10"]
    assert cells("model,x\n3.10,1\n3.11,2\n")["model"] == ["3.10", "3.11"]


def test_read_table_normalizes_unicode_and_keeps_na_as_a_name(cells):
    assert cells("model,x\ncaf\xe9,1\ncafe\u0301 ,2\nNA,3\n,4\n")["model"] == ["caf\xe9", "caf\xe9", "NA", None]


def test_read_table_keeps_a_column_with_an_invalid_cell_as_written(cells):
    assert cells("u;x\na;0,5\nb;NA\nc;#DIV/0!\nd;1,5\n")["x"] == ["0,5", "NA", "#DIV/0!", "1,5"]


def test_read_table_gives_integers_and_booleans_their_types(write):
    table = stk.read_table(write("id,ok\n1,True\n2,FALSE\n"))
    assert list(map(str, table.schema.types)) == ["int64", "bool"]
    assert table.to_pydict() == {"id": [1, 2], "ok": [True, False]}


@pytest.mark.parametrize("padding", range(0, 40, 3))
def test_read_table_with_a_quoted_line_end_at_a_block_boundary_adds_no_row(write, padding):
    row = '"a\nb,0.25\nc",0.5\n'  # the middle line is a valid row by itself
    table = stk.read_table(write(f"id,x\n{'p' * (padding + 1)},0.5\n" + row * 150_000))
    assert (len(table), table["x"].unique().to_pylist()) == (150_001, [0.5])


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("u;x\na;1,234\nb;5\n", {"decimal": ","}, {"u": ["a", "b"], "x": [1.234, 5]}),
        ("u;x\na;1,234\nb;5\n", {"decimal": "."}, {"u": ["a", "b"], "x": [1234, 5]}),
        ("u;x\na;1.234\nb;2.000,5\n", {"decimal": ","}, {"u": ["a", "b"], "x": [1234, 2000.5]}),
        ("u;x\na;1,234\nb;0,5\n", {}, {"u": ["a", "b"], "x": [1.234, 0.5]}),
        ('u,x\na,"1,393.05"\nb,"2,000"\n', {}, {"u": ["a", "b"], "x": [1393.05, 2000]}),
        ("u;x\na;1 393,05\nb;12,5 %\n", {}, {"u": ["a", "b"], "x": [1393.05, 0.125]}),
        ("u;x\na;1'393.05\nb;1.234.\n", {}, {"u": ["a", "b"], "x": ["1'393.05", "1.234."]}),
        ("u;x;y\na;1.234;0,5\nb;5;1\n", {}, {"u": ["a", "b"], "x": [1234, 5], "y": [0.5, 1]}),
        ("x\n0,5\n1,25\n", {}, {"x": [0.5, 1.25]}),
        ("my score\n0.5\n1\n", {}, {"my score": [0.5, 1]}),
        ("0.5\n1\n", {}, {"column1": [0.5, 1]}),
        ("a,0.5\nb,1\n", {"header": False}, {"column1": ["a", "b"], "column2": [0.5, 1]}),
        ("set,100,200\na,0.5,1\n", {"header": True}, {"set": ["a"], "100": [0.5], "200": [1]}),
        (",0,1\n0,0.5,1\n1,2,3\n", {}, {"": [0, 1], "0": [0.5, 2], "1": [1, 3]}),
        ("set,base,100\na,0.5,1\nb,2,3\n", {}, {"set": ["a", "b"], "base": [0.5, 2], "100": [1, 3]}),
        ('"A" "B"\n"1" 0.5 1\n"2" 2 3\n', {}, {"": [1, 2], "A": [0.5, 2], "B": [1, 3]}),
        (",A,B\na,NA,NA\nb,1,2\n", {}, {"": ["a", "b"], "A": [None, 1], "B": [None, 2]}),
        ("y,A\ncat,dog\n\ndog,dog\n", {}, {"y": ["cat", "dog"], "A": ["dog", "dog"]}),
    ],
)
def test_headers_and_decimal_marks(cells, text, options, expected):
    assert cells(text, **options) == expected


def test_any_text_can_be_a_header(cells):
    names = ["a'); --", 'b" c', "f0", "$1 ?"]
    out = io.StringIO()
    csv.writer(out).writerows([names, [1, 2, 3, 4], [5, 6, 7, 8]])
    assert cells(out.getvalue()) == {name: [j + 1, j + 5] for j, name in enumerate(names)}


@settings(max_examples=25)
@given(
    rows=st.lists(st.tuples(st.text("ab,;\"' \n\té", max_size=5), st.floats(allow_nan=False)), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
)
def test_what_python_writes_comes_back_exactly(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    rows = [(f"<{text}>", number) for text, number in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "x"), *rows])
    table = stk.read_table(path, decimal=".")
    assert list(zip(table["id"].to_pylist(), map(float, table["x"].to_pylist()), strict=True)) == rows
