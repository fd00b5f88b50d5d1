"""From the ``rng`` argument to a seed that repeats a result, and from a seed to the key of its random streams."""

from numbers import Integral
from random import SystemRandom

import numpy as np

from statkern._core.errors import InputError, InputTypeError, format_argument

type Rng = int | np.integer | np.random.Generator | None

_FRESH_SEED_BITS = 53  # survives a trip through JSON


def resolve_seed(rng: Rng) -> int:
    """The integer itself, a draw from the generator, or fresh entropy."""
    if rng is None:
        return SystemRandom().getrandbits(_FRESH_SEED_BITS)
    if isinstance(rng, np.random.Generator):
        return int(rng.integers(2**_FRESH_SEED_BITS))
    if isinstance(rng, bool) or not isinstance(rng, Integral):
        raise InputTypeError(
            f"{format_argument('rng')} must be an integer, a numpy.random.Generator or None, got {rng!r}",
            parameter="rng",
        )
    if rng < 0:
        raise InputError(f"{format_argument('rng')} must not be negative, got {rng}", parameter="rng")
    return int(rng)


def stream_key(seed: int, *path: int) -> int:
    """The 64-bit key for `open_stream`. Each `path` (an arm, a partition) gives an independent one."""
    return int(np.random.SeedSequence(seed, spawn_key=path).generate_state(1, np.uint64)[0])
