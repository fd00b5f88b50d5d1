"""Read one worksheet of an Excel workbook. Its cells pass through the CSV reader, which finds the header."""

import csv
import re
from io import BytesIO, StringIO

lazy import python_calamine as calamine

from statkern._core.errors import InputError, format_argument, format_list
from statkern._io.delimited import read_delimited
from statkern._io.source import Source, check_column_count, check_expansion
from statkern._table.columns import format_label
from statkern._table.table import Table, match_name

_BYTES_PER_CELL = 8


def is_workbook(source: Source) -> bool:
    return source.has_member("xl/workbook.xml")


def read_workbook(source: Source) -> Table:
    _check_size(source)
    try:
        with calamine.CalamineWorkbook.from_filelike(BytesIO(source.data)) as workbook:
            names = [each.name for each in workbook.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
            if source.options.sheet is not None:
                if (name := match_name(source.options.sheet, names)) is None:
                    cause = f"has no sheet {source.options.sheet!r:.60}, only {format_list(names, 20)}"
                    raise InputError(cause, parameter="sheet", location=source.name)
                names = [name]
            loaded = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
            sheets = {name: sheet.to_python(False, preserve_errors=True) for name, sheet in loaded.items()}
    except calamine.CalamineError as error:
        raise OSError(str(error)) from None
    tables = [
        name
        for name, rows in sheets.items()
        if sum(any(type(cell) in (int, float) for cell in row) for row in rows) > 1
    ]
    if len(tables := tables or [name for name, rows in sheets.items() if rows]) != 1:
        remedy = f"select one with {format_argument('sheet', ...)}" if tables else None
        cause = f"has tables in the sheets {format_list(tables, 20)}" if tables else "is empty"
        raise InputError(cause, parameter="sheet", location=source.name, remedy=remedy)
    text = StringIO()
    csv.writer(text).writerows(map(_format_cell, row) for row in sheets[tables[0]])
    table = read_delimited(
        Source(source.name, memoryview(text.getvalue().encode()), source.options._replace(encoding="utf-8")), ","
    )
    return table.add_notes(parse_notes=[f"Read the sheet {tables[0]!r} of {source.name}."] * (len(sheets) > 1))


def _format_cell(cell: object) -> str:
    return cell.value if isinstance(cell, calamine.CellError) else format_label(cell)


def _check_size(source: Source) -> None:
    """Check the size of the XML, and of the dense range of each sheet, which one distant cell can make huge."""
    assert source.archive is not None
    check_expansion(source.name, sum(member.file_size for member in source.archive.infolist()), len(source.data))
    for member in (name for name in source.archive.namelist() if name.startswith("xl/worksheets/")):
        cells = re.findall(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*+>', source.read_member(member))
        letters = max((letters for letters, _ in cells), key=lambda letters: (len(letters), letters), default=b"")
        width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))
        check_column_count(width, source.name)
        height = max((int(row) for _, row in cells), default=0)
        check_expansion(source.name, _BYTES_PER_CELL * width * height, len(source.data))
