from collections.abc import Callable

from statkern._core.inputs import Floats, Integers

# These three are ufuncs.
quotient: Callable[[Floats | float, Floats, Floats | float], Floats]
clip: Callable[[Floats | float, Floats | float, Floats | float], Floats]
between: Callable[[Floats, Floats, Floats | float], Floats]

def power_sums(values: Floats, copies: Integers | None = None) -> Floats: ...
def mean_and_sd(values: Floats, ordered: Floats) -> Floats: ...
