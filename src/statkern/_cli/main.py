"""Run one command, and turn its outcome into an exit status. NumPy is imported only once a command runs."""

import os
import sys
import traceback
from collections.abc import Sequence
from typing import Any

import statkern
from statkern._cli.arguments import build_parser, format_option
lazy from statkern._cli.gate import check_gate_options, find_gate_failure
lazy from statkern._cli.output import Output
lazy from statkern._core.errors import InputError, use_argument_formatter
lazy from statkern._core.extras import MissingExtraError
lazy from statkern._reports.characters import visible
lazy from statkern._table.selection import CommaSeparated

SUCCESS, GATE_FAILED, BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 3, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, by default that of this process, and return the exit status."""
    options = vars(build_parser().parse_args(arguments))
    try:
        with use_argument_formatter(format_option):
            failure = _run_command(options)
        return SUCCESS if failure is None else _print_error(failure, GATE_FAILED)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (InputError, MissingExtraError) as error:
        return _print_error(str(error), BAD_INPUT)
    except MemoryError:
        return _print_error("out of memory; try fewer columns, models or resamples", BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush would fail again
        return PIPE_CLOSED
    except OSError as error:
        return _print_error(str(error), BAD_INPUT)
    except Exception:
        traceback.print_exc()
        return INTERNAL_ERROR  # Python's own status, 1, would read as a verdict


def _run_command(options: dict[str, Any]) -> str | None:
    """Print the report, and return why a gate is not met, if one is not."""
    output = Output.pop_from(options)
    if directions := options.pop("direction", None):
        if "higher_is_better" in options:
            raise InputError("--direction cannot be combined with --higher-is-better or --lower-is-better")
        options["higher_is_better"] = dict(directions)
    if has_gate := options.pop("require_better", False):
        check_gate_options(options)
    function, files = getattr(statkern, options.pop("function")), options.pop("files")
    data = [*([options.pop("label")] if "label" in options else []), files]
    lists = {name: list(map(CommaSeparated, values)) for name, values in options.items() if isinstance(values, list)}
    if isinstance(statistic := options.get("statistic"), tuple):
        options["statistic"] = getattr(statkern, statistic[0])(statistic[1])
    result = function(*data, **options | lists)
    failure = find_gate_failure(result, options) if has_gate else None
    output.show(result)
    return failure


def _print_error(message: str, status: int) -> int:
    print(f"statkern: {visible(message)}", file=sys.stderr)
    return status
