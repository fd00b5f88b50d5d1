"""From scores that are lined up to tests, intervals, verdicts and notes."""
