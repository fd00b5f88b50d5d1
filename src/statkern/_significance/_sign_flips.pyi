from statkern._core.inputs import Integers

def add_subsets(
    values: Integers, start: int, stop: int, key: int, first: int, sums: Integers, sizes: Integers
) -> None: ...
