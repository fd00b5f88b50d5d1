"""The order in which a report says things."""

from statkern._comparison.results import Ranking, Report
from statkern._reports.content.claims import claims
from statkern._reports.content.gaps import gap_table
from statkern._reports.content.methods import method_details, method_marks
from statkern._reports.content.phrases import MOST_PAIRS_SHOWN, listed, rows_by_metric, sole_baseline
from statkern._reports.content.scores import means_line, score_table, standings, unit_table
from statkern._reports.document import Document, Paragraph, Table

_MOST_RANKED_PAIRS = 28  # those of 8 models; a ranking's own table already says which differ


def compose(report: Report, *, on_screen: bool) -> Document:
    """The report as a document. On screen, the tables of scores and a long list of pairs are left out."""
    by_metric, marks, ranked = rows_by_metric(report), method_marks(report), isinstance(report, Ranking)
    blocks: list[Table | Paragraph] = []
    later: list[Table | Paragraph] = []
    for (metric, rows), claim in zip(by_metric.items(), claims(report), strict=True):
        crowded = sole_baseline(rows) is None and len(rows) > (_MOST_RANKED_PAIRS if ranked else MOST_PAIRS_SHOWN)
        if ranked or crowded:
            blocks.append(standings(report, metric))
            if on_screen and crowded:
                later = [Paragraph("For the figures of every pair, use to_frame(), Markdown, LaTeX, HTML or JSON.")]
            else:
                later.append(gap_table(report, rows, marks))
        else:
            blocks.append(gap_table(report, rows, marks))
            if on_screen and len(rows) > 1:
                blocks.append(means_line(report, metric))
        blocks.append(Paragraph(claim, "claim"))
    blocks += [Paragraph(note, "note") for note in report.notes]
    if not on_screen:
        by_unit = [unit_table(report, scores) for scores in report.unit_scores] if isinstance(report, Ranking) else []
        blocks += by_unit or [score_table(report)]
    blocks += [*later, method_details(report, marks)]
    if report.reading:
        blocks.append(Paragraph(report.reading))
    kind = "Ranking" if ranked else "Comparison"
    return Document(f"{kind} of {len(report.models):,} models on {listed(by_metric)}", blocks)
