"""Detect one model whose name is spelled two ways."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import combinations
lazy from difflib import SequenceMatcher

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Integers, Mask

_TYPO_SIMILARITY = 0.8


def check_duplicate_names(
    models: Sequence[str],
    score_counts: Integers,
    get_units: Callable[[int], Mask],
    locate: Callable[[int], object],
    listed: Collection[str] = (),
) -> list[str]:
    """Raise InputError if similar names split one model's scores. Return notes on similar names that are complete.

    `get_units` marks the units of a model, and `locate` formats its first cell. If the user `listed` the models, only
    a listed name that resembles an unlisted one matters.
    """
    normalized = [re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", model)).casefold() for model in models]
    is_partial = (score_counts < score_counts.max()).tolist()
    by_digits: dict[str, list[int]] = {}
    for index, name in enumerate(normalized):  # run1 and run2 are not a typo
        by_digits.setdefault(re.sub(r"\D", "", name), []).append(index)
    get_bits = cache(lambda index: int.from_bytes(np.packbits(get_units(index), bitorder="little").tobytes(), "little"))
    notes = []
    for one, other in (pair for group in by_digits.values() for pair in combinations(group, 2)):
        if listed and (models[one] in listed) == (models[other] in listed):
            continue
        is_split = is_partial[one] or is_partial[other]
        if normalized[one] == normalized[other]:
            is_split = is_split or not get_bits(one) & get_bits(other)
            notes.append(f"{models[one]!r} and {models[other]!r} were taken as two models, as each has all its scores.")
        else:
            is_split = is_split and not get_bits(one) & get_bits(other) and _is_typo(normalized[one], normalized[other])
        if is_split:
            raise InputError(
                f"{models[one]!r:.60} ({locate(one)}) and {models[other]!r:.60} ({locate(other)}) look like one model "
                "spelled two ways",
                remedy=f"use one spelling, or list both in {format_argument('models', ...)} if they differ",
            )
    return notes


def _is_typo(one: str, other: str) -> bool:
    if min(len(one), len(other)) > 2 and (one in other or other in one):
        return True
    matcher = SequenceMatcher(None, one[:200], other[:200])
    return matcher.real_quick_ratio() >= _TYPO_SIMILARITY and matcher.ratio() >= _TYPO_SIMILARITY
