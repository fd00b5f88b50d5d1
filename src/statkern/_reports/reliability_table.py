"""A reliability table as text."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from statkern.calibration import Reliability


def reliability_text(table: Reliability) -> str:
    """A line for each bin, then the ECE beside its noise floor."""
    lines = [("bin", "rows", "predicted", "observed", f"{100 * table.confidence_level:g}% interval")]
    for lower, upper, count, predicted, observed, low, high in zip(
        table.lower, table.upper, table.count, table.predicted, table.observed, *table.confidence_interval, strict=True
    ):
        opening = "[" if len(lines) == 1 and (lower == 0 or table.method.startswith("quantile")) else "("
        rates = f"{predicted:.4f}", f"{observed:.4f}", f"[{low:.4f}, {high:.4f}]"
        lines.append((f"{opening}{_edge(lower)}, {_edge(upper)}]", f"{count:,}", *rates))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    dropped = f" ({table.n_dropped:,} dropped)" if table.n_dropped else ""
    return "\n".join(
        [
            f"Reliability of {table.n:,} predictions{dropped}, in {table.method}",
            *(
                "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:], strict=True)])
                for line in lines
            ),
            f"ECE {table.ece:.3g}; a perfectly calibrated model would show about {table.noise_floor:.2g} by chance",
        ]
    )


def _edge(value: float) -> str:
    """Three digits of the value, or of its distance from 1, where confident models crowd."""
    return f"{1 - float(f'{1 - value:.3g}'):.15g}" if value > 0.9 else f"{value:.3g}"
