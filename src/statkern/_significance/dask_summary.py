"""The summary of paired differences that lie in Dask partitions, from one pass over them."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._core.options import NAN_POLICIES, NanPolicy, check_choice
from statkern._core.partitions import Partitions, Rows
from statkern._core.units import require_units
from statkern._significance.pairs import read_pairs
from statkern._significance.summary import Summary, merge_summaries, summarize


class _Part(NamedTuple):
    fields: Floats  # those of `Summary` × columns, all zero for a column without pairs
    n_dropped: Integers
    flat: bool


def summarize_partitions(a: Any, b: Any, nan_policy: NanPolicy) -> tuple[Summary, Integers, bool]:
    """The summary, each column's dropped pairs, and whether the input is 1-D."""
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    parts = Partitions({"a": a} if b is None else {"a": a, "b": b}).map(partial(_summarize_part, nan_policy))
    n_dropped, flat = np.sum([part.n_dropped for part in parts], axis=0), parts[0].flat
    merged = []
    for column, fields in enumerate(np.transpose([part.fields for part in parts], (2, 0, 1))):
        name = "the sample" if flat else f"column {column}"
        require_units(int(fields[:, 0].sum()), 2, n_dropped=int(n_dropped[column]), noun="pairs", name=name)
        merged.append(merge_summaries([Summary(*part) for part in fields[fields[:, 0] > 0, :, None]]))
    n, *moments = np.concatenate(merged, axis=1)
    return Summary(n.astype(np.int64), *moments), n_dropped, flat


def _summarize_part(nan_policy: NanPolicy, number: int, rows: Rows) -> _Part:
    pairs = read_pairs(rows["a"], rows.get("b"), nan_policy, least=0)
    return _Part(np.where(pairs.n > 0, summarize(pairs), 0.0), pairs.n_dropped, pairs.flat)
