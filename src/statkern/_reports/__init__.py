"""Results as text, Markdown, LaTeX, HTML and plots. No statistics are computed here."""
