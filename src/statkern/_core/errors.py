"""The exceptions for invalid input, and the syntax in which messages refer to arguments."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import NamedTuple


class Element(NamedTuple):
    """One element of an array argument, formatted as ``p[2, 0]``."""

    parameter: str
    indices: tuple[int | str, ...]

    def __str__(self) -> str:
        return f"{self.parameter}[{', '.join(map(str, self.indices))}]" if self.indices else self.parameter


class InputError(ValueError):
    """The data or an option is invalid or ambiguous. The message is ``"{location} {cause}; {remedy}"``.

    Attributes
    ----------
    cause
        What is wrong.
    parameter
        The argument to correct or to add, or None if no single argument applies.
    location
        The file, cell or array element at fault, or None.
    remedy
        How to get a valid analysis, or None if `cause` implies it.
    """

    __module__ = "statkern"

    def __init__(
        self,
        cause: str,
        *,
        parameter: str | None = None,
        location: str | Element | None = None,
        remedy: str | None = None,
    ) -> None:
        self.cause, self.remedy = cause, remedy or None
        self.location = None if location is None else str(location)
        self.element = location if isinstance(location, Element) else None
        parameter = parameter or (self.element and self.element.parameter)
        self.parameter = parameter.partition("[")[0] if parameter else None
        super().__init__("; ".join(filter(None, [" ".join(filter(None, [self.location, cause])), remedy])))

    def with_location(self, location: str | Element) -> InputError:
        """Return the same error at another location."""
        error_type = InputTypeError if isinstance(self, TypeError) else InputError
        return error_type(self.cause, parameter=self.parameter, location=location, remedy=self.remedy)


class InputTypeError(InputError, TypeError):
    """An `InputError` for an argument of the wrong type."""


class PairingError(InputError):
    """An `InputError` for samples whose units do not correspond, and which may instead be independent samples."""


def _format_keyword(name: str, value: object) -> str:
    return name if value is None else f"{name}={'...' if value is ... else repr(value)}"


_argument_formatter = ContextVar[Callable[[str, object], str]]("argument_formatter", default=_format_keyword)


def format_argument(name: str, value: object = None) -> str:
    """Format an argument in the syntax of the calling interface: ``folds=5`` in Python, ``--folds 5`` in the command.

    A `value` of None gives the name alone, and ``...`` stands for a value that the user has to choose.
    """
    return _argument_formatter.get()(name, value)


@contextmanager
def use_argument_formatter(formatter: Callable[[str, object], str]) -> Iterator[None]:
    """Make `format_argument` call `formatter` within this context."""
    token = _argument_formatter.set(formatter)
    try:
        yield
    finally:
        _argument_formatter.reset(token)


def request_argument(
    cause: str, parameter: str, advice: str = "", value: object = ..., *, error_type: type[InputError] = InputError
) -> InputError:
    """Build the error whose remedy is to pass `parameter`, followed by `advice`."""
    return error_type(cause, parameter=parameter, remedy=f"pass {format_argument(parameter, value)} {advice}".rstrip())


def format_list(names: Iterable[object], max_count: int = 5, *, quote: bool = True) -> str:
    """Format names as ``'a', 'b' and 3 more``."""
    remaining = iter(names)
    parts = [f"{name!r:.60}" if quote else str(name) for name in islice(remaining, max_count)]
    if omitted_count := sum(1 for _ in remaining):
        parts.append(f"{omitted_count:,} more")
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts) or "none"
