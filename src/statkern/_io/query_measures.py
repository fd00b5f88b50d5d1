"""Read the per-query output of ``trec_eval -q`` and ``ir_measures -q``: a measure, a query and a value on each line."""

import re
from dataclasses import replace

import numpy as np

from statkern._core.errors import Element, InputError
from statkern._io.csv_dialect import CsvDialect
from statkern._io.delimited import split_fields
from statkern._io.source import Source, check_column_count
from statkern._table.columns import Column, TextColumn, concatenate_columns
from statkern._table.table import Metadata, Table

_TREC_LINE = re.compile(
    rb"\s*((runid|num_\w+|(gm_)?(map|bpref)\S*|Rprec\S*|infAP|recip_rank|ndcg\S*|(P|recall|success|set|unj|rbp|relative_P"
    rb"|iprec)_\S+)[ \t]+|[^\t\n,;]{21} \t)(\S+[ \t]+-?\d[\d.]*|all[ \t]+\S+)[ \t]*\r?(\n|$)"
)
_IR_MEASURE = (
    r"(M?AP|infAP|M?RR|(alpha_|alpha_n|n)?DCG|NDCG|P|Precision|R|Recall|Rprec|RPrec|B[pP]ref|ERR|NERR\d+|RBP|N?RBP|nNRBP"
    r"|Success|Judged|Compat|IPrec|Set(AP|F|P|R|RelP)|StRecall|(AP|ERR|P)_IA|INSQ|INST|SDCG|BPM|Accuracy|Num(Q|Rel|Ret))"
    r"(\([^\t\n]*\))?(@[\d.]+)?"
)
_IR_LINE = re.compile(rf"\s*[^\t\n]+\t{_IR_MEASURE}\t-?\d[\d.]*\r?(\n|$)".encode())
_COUNT = re.compile(r"num_|Num(Q|Rel|Ret)")
_COST = re.compile(r"unj_|rbp_resid|num_nonrel")


def is_trec_eval(source: Source) -> bool:
    return bool(_TREC_LINE.match(source.utf8[:1024]))


def is_ir_measures(source: Source) -> bool:
    return bool(_IR_LINE.match(source.utf8[:1024]))


def read_trec_eval(source: Source) -> Table:
    """Return a row for each topic. The default score is ``map``."""
    table, summaries = _read_measures(source, CsvDialect(" ", ["measure", "topic", "value"]), "trec_eval")
    metadata = replace(table.metadata, scores=["map"]) if "map" in table.columns else table.metadata
    # With -c, version 9 prints no line for an unanswered topic, but counts it in num_q and as 0 in each mean.
    if (unanswered_count := int(np.nan_to_num(summaries.get("num_q", 0), posinf=0)) - table.row_count) > 0:
        means = {name: np.nansum(table[name].numbers.values) / summaries["num_q"] for name in metadata.scores}
        if unanswered_count > 10**6 or any(
            abs(mean - summaries.get(name, mean)) > 2e-4 for name, mean in means.items()
        ):
            cause = f"has {table.row_count:,} topics, which do not give its summary of {summaries['num_q']:,.0f}"
            raise InputError(cause, location=source.name, remedy="run trec_eval -q again")
        note = f"{source.name} has no result for {unanswered_count:,} topics, which count as 0, as in its summary."
        metadata = replace(metadata, unanswered_count=unanswered_count, notes=[note])
    table = replace(table, metadata=metadata)
    return table.add_notes(
        parse_notes=[f"{source.name} has no summary lines, so it may be cut short."] * (not summaries)
    )


def read_ir_measures(source: Source) -> Table:
    return _read_measures(source, CsvDialect("\t", ["topic", "measure", "value"]), "ir_measures")[0]


def _read_measures(source: Source, dialect: CsvDialect, tool: str) -> tuple[Table, dict[str, float]]:
    """Return a table with a column for each measure, and the value of each measure for the topic "all"."""
    lines = split_fields(source, dialect, "line")
    topics = lines["topic"].get_unique_labels()
    is_summary = lines["topic"].factorized.codes == (topics.index("all") if "all" in topics else -2)
    rows = np.flatnonzero(is_summary)
    summaries = dict(zip(lines["measure"].get_labels(rows), lines["value"].numbers.values[rows].tolist(), strict=True))
    if is_summary.all():
        raise InputError("has only a summary", location=source.name, remedy=f"run {tool} -q for each topic's score")
    lines = lines.take(np.flatnonzero(~is_summary))
    (units, first_rows), measures = lines["topic"].factorized, lines["measure"].factorized.codes
    check_column_count(lines["measure"].unique_count, source.name)
    if (is_blank := (units < 0) | (measures < 0)).any():
        raise InputError("has no topic or no measure", location=lines.locate_first(is_blank))
    cells = np.full((lines["measure"].unique_count, len(first_rows)), lines.row_count)
    np.minimum.at(cells, (measures, units), np.arange(lines.row_count))
    if (is_repeated := cells[measures, units] != np.arange(lines.row_count)).any():
        cause = f"repeats measure {lines['measure'].get_label(np.argmax(is_repeated))!r:.60} for its topic"
        raise InputError(cause, location=lines.locate_first(is_repeated), remedy="give each run a file of its own")
    values = concatenate_columns([lines["value"], TextColumn.from_labels([""], np.zeros(1, np.int64))])
    rows_by_measure = dict(zip(lines["measure"].get_unique_labels(), cells, strict=True))
    rows_by_measure.pop("relstring", None)
    columns: dict[str, Column] = {"topic": lines["topic"].take(first_rows)}
    columns |= {measure: values.take(rows) for measure, rows in rows_by_measure.items()}
    metadata = Metadata(
        parse_notes=[f"Read as {tool} output."],
        unit="topic",
        scores=[measure for measure in rows_by_measure if not _COUNT.match(measure)],
        directions={
            name: not _COST.match(name) for name in rows_by_measure if _COST.match(name) or not _COUNT.match(name)
        },
    )

    def locate(row: int, header: str | None) -> str | Element:
        return lines.locate(min(rows_by_measure.get(header or "", first_rows)[row], lines.row_count - 1), None)

    return Table(columns, len(first_rows), source.name, locate, metadata), summaries
