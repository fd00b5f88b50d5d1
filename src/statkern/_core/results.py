"""The result types that families share. `Value` is a float for 1-D input, and an array of columns for 2-D input."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple

import numpy as np

from statkern._core.inputs import Floats


def describe(value: object) -> str:
    """A field's value with six significant digits, and a long array cut short."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, np.ndarray):
        return np.array2string(value, separator=", ", threshold=8, formatter={"float_kind": "{:.6g}".format})
    return repr(value)


class ConfidenceInterval[Value: float | Floats](NamedTuple):
    """The ends of an interval. A one-sided interval has an infinite end."""

    low: Value
    high: Value

    def __repr__(self) -> str:
        return f"ConfidenceInterval(low={describe(self.low)}, high={describe(self.high)})"


def freeze(values: Iterable[object]) -> None:
    """Make the arrays among these, and the ends of intervals, read-only. Unpickled arrays are writeable again."""
    for value in values:
        if type(value) is np.ndarray:
            value.flags.writeable = False
        elif type(value) is ConfidenceInterval and type(value[0]) is not float:
            freeze(value)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result:
    """Base of the results: frozen, arrays included, and shown one field a line.

    Declare a subclass with the same `dataclass` options as this class.
    """

    def __post_init__(self) -> None:
        freeze(vars(self).values())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        freeze(state.values())

    def __repr__(self) -> str:
        shown = [f"    {field.name}={describe(getattr(self, field.name))},\n" for field in fields(self) if field.repr]
        return f"{type(self).__name__}(\n{''.join(shown)})"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TestResult[Value: float | Floats](Result):
    """The outcome of a significance test. It unpacks as ``statistic, pvalue``.

    Attributes
    ----------
    statistic, pvalue
        The test statistic and its p-value.
    estimate, confidence_interval, effect_size
        The size of ``a - b``, its interval, and the same on a scale without units.
    n, n_dropped
        The units used, and those left out for a missing value.
    method
        What ran.
    """

    __test__: ClassVar[bool] = False  # keeps pytest from collecting it in users' suites

    statistic: Value
    pvalue: Value
    estimate: Value
    confidence_interval: ConfidenceInterval[Value]
    effect_size: Value
    n: Any
    n_dropped: Any
    method: str

    def __iter__(self) -> Iterator[Value]:
        return iter((self.statistic, self.pvalue))
