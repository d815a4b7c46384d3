"""The cells of an xlsx workbook, as text."""

import datetime
import io
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

from clustrobust.data import limits
from clustrobust.errors import InputError, TooLargeError

NumberedRows = list[tuple[int, list[str]]]


def read_workbook(path: Path, content: bytes) -> tuple[NumberedRows, list[str]]:
    """The non-empty rows of the first visible sheet that holds a table, and a note if there are other sheets."""
    import openpyxl  # slow to import, and most files are text

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_size(path, unpacked, limits.MAX_WORKBOOK_BYTES, "bytes once unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                rows = _sheet_rows(path, sheet)
                if sum(sum(map(bool, cells)) > 1 for _, cells in rows) > 1:
                    note = f"Only sheet {sheet.title!r} of the workbook's {len(sheets)} was read."
                    return rows, [note] if len(sheets) > 1 else []
    except TooLargeError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise InputError(f"{path}: a zip archive, but no readable xlsx workbook. Save it as xlsx or TSV.") from error
    raise InputError(f"{path}: no sheet holds a table. It needs a header row and at least one row below it.")


def _sheet_rows(path: Path, sheet: Any) -> NumberedRows:
    sheet.reset_dimensions()  # the declared size is often wrong
    rows = []
    cells = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(values)
        limits.check_size(path, number, limits.MAX_ROWS, "rows")
        limits.check_size(path, cells, limits.MAX_CELLS, "cells")
        row = [_text(value) for value in values]
        if any(row):
            rows.append((number, row))
    width = max((len(row) for _, row in rows), default=0)
    limits.check_size(path, width * len(rows), limits.MAX_CELLS, "cells")
    return [(number, row + [""] * (width - len(row))) for number, row in rows]


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
