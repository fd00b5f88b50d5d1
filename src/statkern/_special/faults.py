"""Find and describe bad input, as a rule only after a kernel has noticed it."""

import numpy as np

from statkern._core.errors import Element, InputError
from statkern._core.inputs import Array, Mask, first_place
from statkern._core.options import SUM_TOLERANCE


def first_entry(name: str, array: Array, bad: Mask) -> str:
    """Name the first bad entry and its value, as in ``p[2] is -0.5``."""
    return f"{first_place(name, bad)} is {array[bad][0]!s}"


def check_range(name: str, array: Array, reading: str, logits_hint: str = "", *, countable: bool = False) -> None:
    """Refuse probabilities outside [0, 1], and counts that are negative or infinite. The options shape the advice."""
    if reading not in ("probabilities", "counts") or array.size == 0:
        return
    least, most = np.fmin.reduce(array, axis=None), np.fmax.reduce(array, axis=None)
    if not (least < 0 or most == np.inf or (most > 1 and reading == "probabilities")):
        return
    if most <= 0:
        remedies = [f"if these are log-probabilities, pass {logits_hint or f'numpy.exp({name})'}"]
    else:
        remedies = [f"if these are logits, pass {logits_hint}"] if logits_hint else []
        remedies += ["if these are counts, pass normalize=True"] if least >= 0 and countable else []
    if reading == "counts":
        invalid, rule = (array < 0) | (array == np.inf), "counts or weights must be finite and at least 0"
    else:
        invalid, rule = (array < 0) | (array > 1), "probabilities must be in [0, 1]"
    raise InputError(
        f"is {array[invalid][0]!s}, but {rule}", location=first_place(name, invalid), remedy="; ".join(remedies)
    )


def check_sums(name: str, array: Array, reading: str, axes: tuple[int, ...], way_out: str) -> None:
    """Refuse distributions that do not sum to 1, and counts that cannot be normalised."""
    if reading not in ("probabilities", "counts"):
        return
    with np.errstate(over="ignore"):
        sums = np.asarray(array.sum(axes, np.float64))
    if reading == "counts":
        bad = (sums == 0) | (sums > float(np.finfo(array.dtype).max) * 0.9999)
        problem = f"which cannot be normalised; each distribution needs a positive sum that {array.dtype} can hold"
    else:
        bad = np.abs(sums - 1) > SUM_TOLERANCE  # just inside the kernels' own, so what they refuse is found here
        problem = f"but a distribution must sum to 1 within 0.01; {way_out}"
    if bad.any():
        index = int(np.argmax(bad))
        kept = iter(np.unravel_index(index, sums.shape))
        indices = tuple(":" if axis in axes else int(next(kept)) for axis in range(array.ndim)) if sums.ndim else ()
        raise InputError(f"sums to {sums.flat[index]:.6g}, {problem}", location=Element(name, indices))
