"""``--require-better``. A gate passes only on what the user stated or the data show, never on a default."""

from typing import Any

from statkern._comparison import Comparison
from statkern._core.errors import InputError


def check_gate_options(options: dict[str, Any]) -> None:
    if "baseline" not in options:
        cause = "--require-better needs --baseline, because the order of files or columns does not show which it is"
        raise InputError(cause, parameter="baseline")


def find_gate_failure(result: Comparison, options: dict[str, Any]) -> str | None:
    """Return why the gate is not met, or None if it is."""
    if assumed := result.protocol.assumed_directions:
        cause = f"--require-better needs a known direction, and {assumed[0]!r} does not name one"
        raise InputError(cause, parameter="higher_is_better", remedy="pass --higher-is-better or --lower-is-better")
    allows_dropped = "nan_policy" in options or "fill_value" in options
    failed = [row for row in result.rows if row.verdict != "better" or (row.n_dropped and not allows_dropped)]
    if not failed:
        return None
    row, others = failed[0], f", and {len(failed) - 1} more" * (len(failed) > 1)
    reason = f"is {row.verdict}"
    if row.verdict == "better":
        reason = (
            f"leaves out {row.n_dropped:,} with a missing score (accept that with --nan-policy, or pass --fill-value)"
        )
    return f"--require-better is not met: {row.model!r} against {row.baseline!r} on {row.metric!r} {reason}{others}"
