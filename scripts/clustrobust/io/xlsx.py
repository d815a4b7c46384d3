"""The cells of an xlsx workbook, as text."""

import datetime
import io
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

from clustrobust.errors import ClustrobustError, InputError
from clustrobust.io import limits
from clustrobust.io.notes import Notes, listing
from clustrobust.io.patterns import flags
from clustrobust.io.spreadsheet_cells import record_of


def read_workbook(path: Path, content: bytes, worksheet: str | None, notes: Notes) -> dict[int, str]:
    """The non-empty rows, by number, of the named worksheet or else the first visible one that holds a table."""
    import openpyxl  # slow to import, and most files are text

    limits.check_size(path, len(content) + 1, limits.MAX_WORKBOOK_BYTES, "bytes")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_size(path, unpacked, limits.MAX_WORKBOOK_BYTES, "bytes once unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = _candidates(path, book.worksheets, worksheet)
            for sheet in sheets:
                rows = _sheet_rows(path, sheet)
                if sum(sum(map(bool, cells)) > 1 for cells in rows.values()) > 1:
                    if others := [other.title for other in sheets if other is not sheet]:
                        notes.warn(
                            f"Only sheet {sheet.title!r} of the workbook was read, and not {listing(others)}. "
                            f"Name the one that you mean, as in {flags('--worksheet', [sheet.title])}."
                        )
                    return {number: record_of(cells) for number, cells in rows.items()}
    except ClustrobustError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise InputError(
            f"{path}: this is a zip archive, but not a readable xlsx workbook. Save it as xlsx or TSV."
        ) from error
    titles = listing([sheet.title for sheet in sheets])
    raise InputError(f"{path}: there is no table in sheet {titles}. A table needs a header and a row below it.")


def _candidates(path: Path, sheets: list[Any], worksheet: str | None) -> list[Any]:
    if worksheet is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if named := [sheet for sheet in sheets if sheet.title.strip().casefold() == worksheet.strip().casefold()]:
        return named
    titles = listing([sheet.title for sheet in sheets], 20)
    raise InputError(f"{path}: there is no sheet {worksheet!r}. Give --worksheet one of {titles}.")


def _sheet_rows(path: Path, sheet: Any) -> dict[int, list[str]]:
    sheet.reset_dimensions()  # the declared size is often wrong
    rows = {}
    cells = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(values)
        limits.check_size(path, number, limits.MAX_ROWS, "rows")
        limits.check_size(path, cells, limits.MAX_CELLS, "cells")
        row = [_text(value) for value in values]
        if any(row):
            rows[number] = row
    width = max(map(len, rows.values()), default=0)
    limits.check_size(path, width * len(rows), limits.MAX_CELLS, "cells")
    return {number: row + [""] * (width - len(row)) for number, row in rows.items()}


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
