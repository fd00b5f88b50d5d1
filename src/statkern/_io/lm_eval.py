"""Read the samples that lm-evaluation-harness logs: a record for each document and answer filter."""

import json
import re
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any

from statkern._core.errors import InputError, format_list
from statkern._io.json_tables import build_log_table, is_json, iterate_records, parse_json
from statkern._io.source import Source, decompress, load_source
from statkern._table.adapters import get_record_fields
from statkern._table.direction import infer_direction
from statkern._table.table import Metadata, Table

_FILE_NAME = re.compile(r"samples_(?P<task>.+?)(_(?P<time>\d{4}-\d\d-\d\dT[\d.:-]+?))?\.jsonl?(\.\w+)?")
_OTHER_FIELD = re.compile(r"doc(_id)?|target|arguments|(filtered_)?resps|filter|metrics|\w+_hash")
_MAX_DOCUMENT_FIELDS = 100
_FIRST_FIELD, _RESPONSES = re.compile(rb'"doc_id"\s*:'), re.compile(rb'"filtered_resps"\s*:')
_PERPLEXITY_NOTE = "Perplexity is compared as its logarithm: the mean negative log-likelihood of a document."
_HEAD_BYTES = 1 << 20
_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def is_samples(source: Source) -> bool:
    return is_json(source) and bool(_FIRST_FIELD.search(source.utf8[:_HEAD_BYTES]) and _RESPONSES.search(source.utf8))


def is_directory(source: Source) -> bool:
    return source.path.is_dir() and bool(_find_samples(source.path))


def read_samples(source: Source) -> Table:
    """Return a row for each document. Several filters give a column each, named ``metric,filter``."""
    return _read_tasks({"": source}, source.name)


def read_directory(source: Source) -> Table:
    """Return the samples of one run. Several tasks give a column each, named ``task/metric``."""
    tasks = _find_samples(source.path)
    if len(set(tasks.values())) < len(tasks) or len({path.parent for path in tasks}) > 1:
        remedy = "pass a directory or a samples file for each run"
        raise InputError(f"holds several runs: {format_list(map(str, tasks), 4)}", location=source.name, remedy=remedy)
    sources = {task: decompress(load_source(str(path), source.options)) for path, task in tasks.items()}
    return _read_tasks(sources, source.name)


def _find_samples(directory: Path) -> dict[Path, str]:
    paths = sorted([*directory.glob("samples_*"), *directory.glob("*/samples_*")])
    return {path: match["task"] for path in paths if (match := _FILE_NAME.fullmatch(path.name))}


def _read_tasks(sources: dict[str, Source], name: str) -> Table:
    scores: dict[str, dict[Any, Any]] = {}
    documents, directions, fingerprints, notes = {}, dict[str, bool](), dict[str, str](), []
    for task, source in sources.items():
        prefix, recorded, blocks = f"{task}/" if task else "", _read_directions(source), _group_by_filter(source)
        for filter_name, records in blocks.items():
            for doc_id, record in records.items():
                documents[doc_id] = {"doc": record.get("doc")} if len(sources) == 1 else {}
                fingerprints |= {f"{prefix}{doc_id}": _get_fingerprint(record)} if "doc_hash" in record else {}
            for metric in dict.fromkeys(chain.from_iterable(map(_get_metrics, records.values()))):
                header = f"{prefix}{metric}" + f",{filter_name}" * (len(blocks) > 1)
                scores[header] = {key: _convert_score(metric, record.get(metric)) for key, record in records.items()}
                direction = False if metric == "perplexity" else recorded.get(metric, infer_direction(metric))
                directions |= {header: direction} if isinstance(direction, bool) else {}
                notes += [_PERPLEXITY_NOTE] * (metric == "perplexity")
    if not scores:
        raise InputError("has no metric for its documents", location=name)
    fields = islice(get_record_fields(list(documents.values())), _MAX_DOCUMENT_FIELDS)
    keys = {
        key: [str(v) if isinstance(v, list | dict) else v for v in values] for key, values in fields if key != "doc"
    }
    metadata = Metadata(
        parse_notes=["Read as lm-evaluation-harness samples."],
        notes=notes[:1],
        unit="doc_id",
        directions=directions,
        fingerprints=fingerprints,
        is_sparse=True,
    )
    columns = {header: list(map(own.get, documents)) for header, own in scores.items()}
    return build_log_table({"doc_id": list(documents), **keys}, columns, metadata, name)


def _group_by_filter(source: Source) -> dict[str, dict[Any, dict[str, Any]]]:
    """Return each filter's records by their doc_id. Before version 0.4.7, a filter is an unnamed block of records."""
    blocks: dict[str, dict[Any, dict[str, Any]]] = {}
    occurrences = Counter[Any]()
    for number, record in enumerate(iterate_records(parse_json(source.utf8, source.name), source.name), 1):
        if not isinstance(doc_id := record.get("doc_id"), int | str):
            raise InputError("has no doc_id", location=f"record {number} of {source.name}")
        occurrences[doc_id] += 1
        block = blocks.setdefault(str(record.get("filter", f"filter{occurrences[doc_id]}")), {})
        if block.setdefault(doc_id, record) is not record:
            location, remedy = f"record {number} of {source.name}", "give each run a file of its own"
            raise InputError(f"repeats doc_id {doc_id!r:.60}", location=location, remedy=remedy)
        for field in ("arguments", "resps", "filtered_resps"):  # most of the memory
            record.pop(field, None)
    return blocks


def _get_metrics(record: dict[str, Any]) -> list[str]:
    listed = record.get("metrics")
    return [key for key in record if (key in listed if isinstance(listed, list) else not _OTHER_FIELD.fullmatch(key))]


def _convert_score(metric: str, value: Any) -> Any:
    if metric == "perplexity" and isinstance(value, int | float | str):  # the sample holds a log-likelihood
        with suppress(ValueError):
            return -float(value)
    return None if metric.isdecimal() and value == -1 else value  # RULER's mark for another context length


def _get_fingerprint(record: dict[str, Any]) -> str:
    """Return `doc_hash`, unless that depends on the memory address of an image in the document."""
    document, count = _MEMORY_ADDRESS.subn("", json.dumps(record.get("doc")))
    return sha256(document.encode()).hexdigest() if count else str(record["doc_hash"])


def _read_directions(source: Source) -> dict[str, Any]:
    """Return whether higher is better for each metric, from the ``results_*.json`` of the same run."""
    if (match := _FILE_NAME.fullmatch(source.path.name)) is None:
        return {}
    directions: dict[str, Any] = {}
    for path in sorted(source.path.parent.glob("results*.json"), key=lambda path: str(match["time"]) in path.name):
        results = load_source(str(path), source.options)
        value: Any = next(parse_json(results.utf8, results.name), None)
        for key in ("higher_is_better", match["task"]):
            value = value.get(key) if isinstance(value, dict) else None
        directions |= value if isinstance(value, dict) else {}
    return directions
