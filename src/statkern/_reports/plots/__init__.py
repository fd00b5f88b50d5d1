"""One module for each kind of plot. Matplotlib is imported only when a plot is drawn."""
