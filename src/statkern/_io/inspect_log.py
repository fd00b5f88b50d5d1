"""Read an Inspect evaluation log, as a ``.eval`` archive or as JSON."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from statkern._core.errors import InputError
from statkern._io.json_tables import build_log_table, parse_json
from statkern._io.source import Source
from statkern._table.table import Metadata, Table

# Correct, partially correct, incorrect and no answer. The words match in any letter case.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_HASHED_LENGTH = 200  # a summary truncates long inputs


def is_log(source: Source) -> bool:
    if source.archive is not None:
        return source.has_member("header.json", "_journal/start.json")
    start = source.utf8[: 1 << 16]
    return bool(
        re.match(rb"\s*\{", start)
        and re.search(rb'"eval"\s*:\s*\{', start)
        and re.search(rb'"(status|samples)"\s*:', start)
    )


def read_log(source: Source) -> Table:
    """Return a row for each sample and epoch, with a column for each scorer."""
    try:
        return _read_samples(*_load_documents(source), source.name)
    except (AttributeError, KeyError, TypeError, StopIteration) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"is an Inspect log in an unknown layout ({error!r:.100})", location=source.name) from None


def _load_documents(source: Source) -> tuple[Any, Any]:
    """Return the header and the samples."""
    if source.archive is None:
        log = next(parse_json(source.utf8, source.name))
        return log, log.get("samples") or []

    def load(member: str) -> Any:
        return next(parse_json(source.read_member(member), f"{member} in {source.name}"))

    header = load("header.json" if source.has_member("header.json") else "_journal/start.json")
    if source.has_member("summaries.json"):
        return header, load("summaries.json")
    return header, map(
        load, dict.fromkeys(name for name in source.archive.namelist() if re.fullmatch(r"samples/.+\.json", name))
    )


def _read_samples(header: Any, samples: Any, name: str) -> Table:
    rows: dict[tuple[Any, Any], dict[str, Any]] = {}
    directions, fingerprints = {}, {}
    for sample in samples:
        row = rows[sample["id"], sample.get("epoch", 1)] = {}  # a retried sample replaces the first attempt
        for metric, value in _get_scores(sample):
            if isinstance(value, str) and value in _GRADES:
                row[metric], directions[metric] = _GRADES[value], True
            else:
                row[metric] = _WORDS.get(str(value).lower(), value)
        if isinstance(sample.get("input"), str):
            fingerprints[str(sample["id"])] = sha256(
                ascii(sample["input"].strip()[:_HASHED_LENGTH]).encode()
            ).hexdigest()
    if not (metrics := dict.fromkeys(key for row in rows.values() for key in row)):
        raise InputError("is an Inspect log without scores", location=name, remedy="run inspect score on it")
    columns = {"sample_id": [key[0] for key in rows], "epoch": [key[1] for key in rows]}
    notes = []
    if (status := header.get("status", "started")) != "success":
        notes.append(f"The log {name} has the status {status!r:.60}, so it may lack samples.")
    has_epochs = len(set(columns["epoch"])) > 1
    if has_epochs and (reducers := (header["eval"].get("config") or {}).get("epochs_reducer")) not in (None, ["mean"]):
        notes.append(f"Epochs are averaged, although {name} reduces them with {reducers!r:.60}.")
    metadata = Metadata(
        parse_notes=["Read as Inspect logs."],
        notes=notes,
        model_name=header["eval"].get("model"),
        unit="sample_id",
        repeat="epoch" if has_epochs else None,
        has_independent_repeats=True,
        directions=directions,
        fingerprints=fingerprints,
    )
    scores = {metric: [row.get(metric) for row in rows.values()] for metric in metrics}
    return build_log_table(columns, scores, metadata, name)


def _get_scores(sample: Any) -> Iterator[tuple[str, Any]]:
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        yield from (
            ((f"{scorer}/{key}", each) for key, each in value.items()) if isinstance(value, dict) else [(scorer, value)]
        )
