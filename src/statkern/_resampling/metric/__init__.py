"""The metrics of `statkern.metrics` as statistics for the bootstrap."""
