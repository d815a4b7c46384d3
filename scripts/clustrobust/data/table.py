"""Reading a user's expression table: which column holds the ids, which annotate them, and which are samples."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clustrobust.arrays import Floats
from clustrobust.data.header import find_table, is_id_heading
from clustrobust.data.source import Source, listing
from clustrobust.data.text import Grid, is_missing
from clustrobust.data.values import Column, decimal_mark, is_number, to_matrix
from clustrobust.errors import InputError

# Headings are matched in lower case, without spaces or punctuation.
_SYMBOL = re.compile(r"(gene|hgnc|mgi|official|officialgene)?symbols?|(external)?genenames?|hugo(symbol)?")
_NEXT_BEST_SYMBOL = re.compile(r"genes?|name|identifier|standardname")
_ANNOTATION = re.compile(
    r"(ncbi)?entrez(gene)?(id)?|(ncbi)?(gene|probe|probeset|transcript|tax|spot|clone)?id|locuslink|unigene|gi"
    r"|chr|chrom|chromosome(name)?|seqnames?|strand|(gene|tx|transcript|chrom)?(start|end|stop)(position|bp)?"
    r"|pos|position|(gene|transcript|effective|eff|exon)?length|width|gc(content)?|gweight|gorder|index|unnamed\d+"
    r"|description|(gene)?title|(gene)?(bio)?type|annotation|notes?|comments?|cluster|module"
    r"|basemean|aveexpr|logcpm|log2?(fc|foldchange)|foldchange|lfcse|stat|p(val|value|adj)|adjpval|q(val|value)|fdr"
    r"|mean|average|median|sd|stdev|variance|total|sum"
)
_SUMMARY_ROW = re.compile(
    r"(grand )?totals?|sum|mean|average|eweight|__\w+|n_(unmapped|multimapping|nofeature|ambiguous)"
)
_DATE = re.compile(r"\d{1,2}-(Mar|Sep|Oct|Dec)(-\d+)?|\d{4}-\d\d-\d\d")
_SAMPLE_CELLS = 200
_ENOUGH_ROWS = 20  # to judge a column by its values


def read_table(path: Path, grid: Grid) -> Source:
    table = find_table(path, grid)
    warnings = grid.notes + table.warnings
    filled = [column for column in table.columns if not all(map(is_missing, column.cells))]
    if empty := [column.name for column in table.columns if column.name and all(map(is_missing, column.cells))]:
        warnings.append(f"Columns without values were left out: {listing(empty)}.")
    if len(filled) > 2 and _is_row_numbers(filled[0]) and not _holds_values(filled[1]):
        filled = filled[1:]
    if len(filled) < 2:
        raise InputError(f"{path}: the table has no values beside its ids.")
    ids, *others = filled
    items = list(ids.cells)

    is_sample = [not _is_annotation_heading(column.name) and _holds_values(column) for column in others]
    columns = [column for column, kept in zip(others, is_sample, strict=True) if kept]
    annotations = [column for column, kept in zip(others, is_sample, strict=True) if not kept]
    if not columns:
        names = listing([column.name for column in others])
        raise InputError(f"{path}: no column of numbers among {names}. Each sample needs one.")
    matrix = to_matrix(path, columns, items, table.lines, decimal_mark(path, columns, table.lines, grid.delimiter))
    if codes := _code_columns(matrix):
        annotations += [columns[at] for at in codes]
        columns = [column for at, column in enumerate(columns) if at not in codes]
        matrix = np.delete(matrix, codes, axis=1)

    symbols = _symbol_column(annotations)
    if unused := [column.name for column in annotations if column is not symbols]:
        warnings.append(f"Columns read as annotation, not as samples: {listing(unused, 12)}.")
    samples = [column.name for column in columns]
    return Source(
        items,
        ["" if is_missing(cell) else cell for cell in symbols.cells] if symbols else [""] * len(items),
        samples,
        matrix,
        warnings=warnings + _doubts_about_ids(ids, table.lines) + _doubts_about_samples(samples, matrix),
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _is_annotation_heading(name: str) -> bool:
    return any(pattern.fullmatch(_plain(name)) for pattern in (_SYMBOL, _NEXT_BEST_SYMBOL, _ANNOTATION))


def _spread(cells: Sequence[str]) -> Sequence[str]:
    return cells[:: 1 + len(cells) // _SAMPLE_CELLS]


def _holds_values(column: Column) -> bool:
    """Whether a column is numeric, stray words aside. Annotation has hardly any numbers, and many different words."""
    for cells in (_spread(column.cells), column.cells):
        present = [cell for cell in cells if not is_missing(cell)]
        words = [cell for cell in present if not is_number(cell)]
        numbers = len(present) - len(words)
        if numbers and (4 * numbers >= len(present) or len(set(words)) <= 3):
            return True
    return False


def _is_row_numbers(column: Column) -> bool:
    """R and pandas number the rows in an unnamed column, and keep the numbers when rows are filtered."""
    if _plain(column.name) not in ("", "unnamed0", "index"):
        return False
    if not all(cell.isdecimal() and len(cell) < 8 and str(int(cell)) == cell for cell in column.cells):
        return False
    return max(map(int, column.cells)) <= 10 * len(column.cells)


def _code_columns(matrix: Floats) -> list[int]:
    """Columns of distinct whole numbers among columns of fractions: database ids or positions, whatever their name."""
    fractional = (np.fmod(matrix, 1, where=np.isfinite(matrix), out=np.zeros_like(matrix)) != 0).any(axis=0)
    if len(matrix) < _ENOUGH_ROWS or 2 * fractional.sum() <= len(fractional):
        return []
    inner = np.flatnonzero(fractional)
    edges = [*range(inner[0]), *range(inner[-1] + 1, len(fractional))]
    present = {at: matrix[np.isfinite(matrix[:, at]), at] for at in edges}
    return [at for at, values in present.items() if len(np.unique(values)) > 0.9 * len(values) >= _ENOUGH_ROWS / 2]


def _symbol_column(annotations: list[Column]) -> Column | None:
    for pattern in (_SYMBOL, _NEXT_BEST_SYMBOL):
        for column in annotations:
            if pattern.fullmatch(_plain(column.name)) and not _holds_values(column):
                return column
    return None


def _doubts_about_ids(ids: Column, lines: list[int]) -> list[str]:
    doubts = []
    repeated = len(ids.cells) - len(set(ids.cells))
    sample = _spread(ids.cells)
    if not is_id_heading(ids.name) and all(is_number(cell) or not cell for cell in sample):
        if repeated or 2 * sum(map(str.isdecimal, sample)) < len(sample):
            doubts.append(f"The first column, {ids.name!r}, was taken for ids. If it is a sample, add a column of ids.")
    if repeated:
        doubts.append(f"{repeated:,} rows repeat an earlier id; each stays a separate item.")
    if "" in ids.cells:
        doubts.append(f"{ids.cells.count(''):,} rows have no id, the first on line {lines[ids.cells.index('')]}.")
    if summaries := [cell for cell in ids.cells if _SUMMARY_ROW.fullmatch(cell.lower())]:
        doubts.append(f"Rows that look like summaries were read as items: {listing(summaries)}. Delete any that is.")
    dates = [cell for cell in ids.cells if _DATE.fullmatch(cell)]
    if 0 < 2 * len(dates) < len(ids.cells):
        doubts.append(f"Some ids look like gene names that a spreadsheet turned into dates: {listing(dates)}.")
    return doubts


def _doubts_about_samples(samples: list[str], matrix: Floats) -> list[str]:
    doubts = []
    if "" in samples:
        doubts.append(f"{samples.count('')} columns of numbers have no name; they were read as samples.")
    if len(matrix) < _ENOUGH_ROWS or len(samples) < 3 or len(samples) > len(matrix):
        return doubts
    finite = np.isfinite(matrix)
    whole = ~(np.fmod(matrix, 1, where=finite, out=np.zeros_like(matrix)) != 0).any(axis=0)
    level = np.array(
        [
            np.median(np.abs(column[np.isfinite(column)]), overwrite_input=True) if any_finite else 0
            for column, any_finite in zip(matrix.T, finite.any(axis=0), strict=True)
        ]
    )
    zeros = (matrix == 0).mean(axis=0)
    odd = (
        (level > 10 * max(np.median(level), 1))
        | (whole & (2 * whole.sum() < len(samples)))
        | ((zeros == 0) & (np.median(zeros) * len(matrix) >= _ENOUGH_ROWS))
    )
    if odd.any():
        names = listing([name for name, flagged in zip(samples, odd, strict=True) if flagged])
        doubts.append(
            f"Columns read as samples, although their values are unlike the rest: {names}. Delete any that is not."
        )
    return doubts
