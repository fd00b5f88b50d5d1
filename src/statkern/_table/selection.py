"""The arguments that select columns and models."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from statkern._core.errors import InputError, format_argument, format_list, request_argument
from statkern._table.columns import format_label
from statkern._table.missing_scores import MissingScores
from statkern._table.table import match_name

MAX_MODELS = 1000
POSITION = "row"  # the value of `unit` that pairs rows by position


class ColumnSelection(NamedTuple):
    """The public arguments of these names. `reserved` has the columns that the caller uses for another purpose."""

    score: str | Sequence[str] | None = None
    model: str | None = None
    unit: str | Sequence[str] | None = None
    repeat: str | None = None
    cluster: Any = None
    models: Sequence[Any] | None = None
    baseline: Any = None
    folds: int | None = None
    missing: MissingScores = MissingScores()
    reserved: Sequence[str] = ()
    paired: bool = True
    independent_repeats: bool = False

    def get_key_names(self) -> list[Any]:
        """Return the names that are given for columns of identifiers."""
        cluster = self.cluster if isinstance(self.cluster, str) else None
        return [name for names in (self.model, self.unit, self.repeat, cluster) for name in as_list(names)]


class CommaSeparated(str):
    """A command-line value, which is one name if the data has that name, and otherwise a list of names."""

    __slots__ = ()


def as_list(names: Any, known: Sequence[str] | None = None) -> list[Any]:
    """Return an argument that takes one name or several as a list. Commas split only names that are not `known`."""
    items = [] if names is None else [names] if isinstance(names, str) or not np.iterable(names) else list(names)
    if known is None:
        return items
    is_list = [isinstance(item, CommaSeparated) and match_name(item, known) is None for item in items]
    lists = [map(str.strip, item.split(",")) if split else [item] for item, split in zip(items, is_list, strict=True)]
    return [str(name) if isinstance(name, CommaSeparated) else name for names in lists for name in names]


def check_model_count(count: int, context: str = "", remedy: str | None = None) -> None:
    if count > MAX_MODELS:
        cause = f"at most {MAX_MODELS:,} models can be compared, but there are {count:,}"
    elif count < 2:
        cause = f"at least two models are needed, but there is {'only one' if count else 'none'}"
    else:
        return
    raise InputError(cause + context, parameter="models", remedy=remedy)


def get_model_index(name: object, models: Sequence[str], parameter: str) -> int:
    """Return the index of the model that the argument `parameter` names."""
    if (model := match_name(name, models) or match_name(format_label(name), models)) is None:
        raise InputError(
            f"{format_argument(parameter)} names {name!r:.80}, which is not a model; the models are "
            f"{format_list(models, 20)}",
            parameter=parameter,
        )
    return models.index(model)


def get_baseline_index(models: Sequence[str], baseline: object) -> int:
    """Return the index of `baseline`, or of the model named "baseline" or "control", or else 0."""
    if baseline is not None:
        return get_model_index(baseline, models, "baseline")
    named = [model for model in models if model.strip().casefold() in ("baseline", "control")]
    if len(named) > 1:
        raise request_argument(f"{format_list(named)} could each be the baseline", "baseline")
    return models.index(named[0]) if named else 0


def select_models(models: Sequence[str], selection: ColumnSelection, context: str = "") -> list[int]:
    """Return the indices of the models to compare, which always include a named baseline."""
    indices = list(range(len(models)))
    if selection.models is not None:
        indices = [get_model_index(name, models, "models") for name in as_list(selection.models, models)]
        if selection.baseline is not None and (index := get_baseline_index(models, selection.baseline)) not in indices:
            indices.insert(0, index)
    check_model_count(len(indices), context)
    check_unique_models([models[index] for index in indices])
    return indices


def check_unique_models(names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        duplicate = next(name for name in names if names.count(name) > 1)
        raise InputError(f"the model {duplicate!r:.60} is named twice", remedy="give each model its own name, once")
