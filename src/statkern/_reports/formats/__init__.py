"""A document in each format. A format is one function from a `Document` to text."""

from collections.abc import Callable

from statkern._core.options import check_choice
from statkern._reports.document import Document
from statkern._reports.formats import html, latex, markdown, text

FORMATS: dict[str, Callable[[Document], str]] = {
    "text": text.write,
    "markdown": markdown.write,
    "latex": latex.write,
    "html": html.write_page,
    "notebook": html.write_fragment,
}


def write(document: Document, format: str) -> str:
    """The document in that format."""
    check_choice("format", format, FORMATS)
    return FORMATS[format](document)
