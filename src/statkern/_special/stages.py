"""Put a kernel together from the stages of the active build."""

import math

from statkern._core.cpu import load_build
from statkern._special._job import Kernel

_MODULES = [load_build(f"statkern._special.{stem}") for stem in ("_logits", "_elementwise", "_information")]
_STAGES = [{name: stage for module in _MODULES for name, stage in module.STAGES[wide].items()} for wide in (0, 1)]
_UNSET = {"settle": 0, "writes": False, "sums": 0, "peaks": False}


def compose(recipe: str, *, nanoseconds: float = 0.3, of_nothing: float = math.nan, **inputs: str) -> Kernel:
    """Build a kernel from a recipe such as ``"peak(x) weigh(x) rescale(out)"``: stages, and what each one reads.

    The keywords name the inputs in order, each with its reading: "values", "probabilities", "counts", "logits" or
    "labels". `nanoseconds` is a rough cost of one float32 element, from which the number of threads is chosen.
    `of_nothing` is the answer for a row of no logits.
    """
    operands = {name: index for index, name in enumerate(inputs)} | {"out": 2}
    steps = []
    for step in recipe.split():
        name, _, arguments = step.rstrip(")").partition("(")
        read = [operands[argument] for argument in arguments.split(",")]
        steps.append((name, {"reads": sum(1 << index for index in read), "side": read[0]}))
    stages = [[_UNSET | known[name] | use for name, use in steps] for known in _STAGES]
    return Kernel(stages, inputs, nanoseconds, of_nothing)
