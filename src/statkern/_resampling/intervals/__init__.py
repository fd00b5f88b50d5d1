"""Confidence intervals. Each sees only a `Summary`, whatever statistic and design it came from."""
