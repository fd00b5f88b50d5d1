"""The views of a `BootstrapReport`."""

import math
import re
from typing import TYPE_CHECKING

from statkern._comparison.table_bootstrap import BootstrapReport, ColumnEstimate
from statkern._core.extras import require_extra
from statkern._reports import digits
from statkern._reports.document import Cell, Column, Document, Paragraph, Table
from statkern._reports.formats import write
from statkern._reports.plots.canvas import literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDES = {"two-sided": "two-sided", "greater": "one-sided, for a positive gap", "less": "one-sided, for a negative gap"}


def render_estimates(report: BootstrapReport, format: str) -> str:
    return write(_build_document(report), format)


def plot_estimates(report: BootstrapReport) -> Axes:
    """Draw the bootstrap distribution of each column, one above the other."""
    require_extra("plot", "Plotting")
    import matplotlib.pyplot as plt

    count = len(report.estimates)
    _, panels = plt.subplots(count, figsize=(6.4, 1 + 2.8 * count), layout="constrained", squeeze=False)
    for estimate, ax in zip(report.estimates, panels[:, 0], strict=True):
        ax.spines[["top", "right"]].set_visible(False)
        estimate.result.plot(ax).set_xlabel(literal(_format_subject(report, estimate)), wrap=True)
    axes: Axes = panels[0, 0]
    return axes


def _build_document(report: BootstrapReport) -> Document:
    first = report.estimates[0]
    level, is_gap = digits.percent(first.result.confidence_level), first.baseline is not None
    title = report.statistic[0].upper() + report.statistic[1:]
    if is_gap:
        gap = f"{first.arm or 'column'} - {first.baseline}"
        title += f": gap = ({gap}) / abs({first.baseline})" if report.relative else f": gap = {gap}"
    headings = ["Gap" if is_gap else "Estimate", f"{level} interval", "Std. error", *["p"] * is_gap, "n"]
    rows, claims = [], []
    for estimate in report.estimates:
        result = estimate.result
        value, interval, error = _format_figures(report, estimate)
        pvalue_cell, pvalue_clause = _format_pvalue(estimate)
        texts = [estimate.column, value, interval, error, *[pvalue_cell] * is_gap]
        rows.append([Cell(text) for text in (*texts, f"{result.n:,}")])
        p = f", {pvalue_clause}" if is_gap else ""
        claim = f"The {_format_subject(report, estimate)} is {value} ({level} CI {interval}{p}; n = {result.n:,})."
        claims.append(Paragraph(claim, "claim"))
    table = Table(title, [Column("Column", numeric=False), *map(Column, headings)], rows)
    details = [Paragraph(_format_method(report, is_gap)), Paragraph(report.reading)]
    return Document("Bootstrap", [table, *claims, *(Paragraph(note, "note") for note in report.notes), *details])


def _format_pvalue(estimate: ColumnEstimate) -> tuple[str, str]:
    """Format the p-value for a table cell and for a sentence."""
    pvalue, alpha = estimate.result.pvalue, 1 - estimate.result.confidence_level
    is_bound = estimate.pvalue_is_bound
    return digits.pvalue(pvalue, alpha, is_bound=is_bound), digits.p_equals(pvalue, alpha, is_bound=is_bound)


def _format_subject(report: BootstrapReport, estimate: ColumnEstimate) -> str:
    subject = f"{report.statistic} of {estimate.column}" + (f" to {report.denominator}" if report.denominator else "")
    if estimate.baseline is None:
        return subject
    if report.relative:
        if estimate.arm is None:
            return f"relative change in the {report.statistic} from {estimate.baseline} to {estimate.column}"
        return f"relative change in the {subject} from {estimate.baseline} to {estimate.arm}"
    if estimate.arm is None:
        return f"{subject} minus that of {estimate.baseline}"
    return f"{subject} in {estimate.arm} minus that in {estimate.baseline}"


def _format_figures(report: BootstrapReport, estimate: ColumnEstimate) -> tuple[str, str, str]:
    """Format the estimate, its interval and its standard error."""
    result, signed = estimate.result, estimate.baseline is not None
    scale, sign = (100, "%") if report.relative else (1, "")
    value, low, high, error = (scale * x for x in (result.estimate, *result.confidence_interval, result.standard_error))
    decimals = digits.gap_decimals(value, low, high)
    return (
        digits.number(value, decimals, signed=signed) + sign,
        re.sub(r"(?<=\d)(?=[],])", sign, digits.interval(low, high, decimals, signed=signed)),
        digits.number(error, decimals, keep=2) + sign,
    )


def _format_method(report: BootstrapReport, is_gap: bool) -> str:
    first = report.estimates[0].result
    methods = " or ".join(dict.fromkeys(estimate.result.method for estimate in report.estimates))
    if math.isinf(first.n_resamples):
        text = f"Interval: {methods}, in the limit of infinitely many resamples."
    else:
        text = f"Interval: {methods}, from {first.n_resamples:,} resamples with seed {first.seed}."
    if is_gap:
        unadjusted = ", and not adjusted for there being several" if len(report.estimates) > 1 else ""
        text += f" The p-value is {_SIDES[first.alternative]}{unadjusted}."
    return text
