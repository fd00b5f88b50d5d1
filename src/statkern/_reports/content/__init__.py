"""What a report says about a `Comparison` or a `Ranking`, as the blocks of a document."""
