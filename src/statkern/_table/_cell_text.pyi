from statkern._core.inputs import Array, Floats, Integers

MISSING: int
INTEGER: int
DECIMAL: int
BOOLEAN: int
CODE: int
PERCENT: int
INVALID: int
POINT: int
COMMA: int
POINT_OR_THOUSANDS: int
COMMA_OR_THOUSANDS: int

def parse_cells(offsets: Integers, data: Array, values: Floats, kinds: Array) -> None: ...
def decode_cells(offsets: Integers, data: Array, indices: Integers) -> list[str]: ...
def find_words(offsets: Integers, data: Array, indices: Integers, max_length: int) -> list[int]: ...
