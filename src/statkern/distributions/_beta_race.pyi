from statkern._core.inputs import Floats

def prob_greater(
    a: float | Floats, b: float | Floats, c: float | Floats, d: float | Floats, out: Floats | None = None
) -> float | None: ...
