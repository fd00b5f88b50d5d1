"""Turn files into tables. Each format is one module and one entry of `formats.FORMATS`. Arrow is imported on use."""

from statkern._io.api import read_table

__all__ = ["read_table"]
