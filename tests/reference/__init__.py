"""Plain NumPy twins of the kernels, short enough to read as definitions. Tests and benchmarks share them."""
